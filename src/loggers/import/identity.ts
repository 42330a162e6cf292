// What an imported run is filed under: its id, its condition and its seed.

import { encodeTime } from "ulid";
import { pathFlaw } from "../../catalog/experiments/ids";
import { MAX_PARAMS_BYTES } from "../../catalog/workload/params";
import type { RunRef } from "../../runs/home";
import type { RunOrigin } from "../../runs/run/record";
import { TrialbookError } from "../../system/errors";
import { isObject, type Json, type JsonObject, mapStrings, stringifyJson } from "../../system/formats/json";
import { hashJson, sha256 } from "../../system/hash";
import { checkSize } from "../files";

const DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

function digitsOf(value: unknown, length: number): string {
  const hash = Buffer.from(sha256(stringifyJson(value)), "hex");
  return Array.from(hash.subarray(0, length), (byte) => DIGITS[byte % 32]).join("");
}

/**
 * An id is the run's start, 8 digits of its origin and 8 of the log's stamp. So the names in the home tell what is there
 * already, and a log that has changed gets a new id, under which no reader has cached anything.
 */
export const originDigits = ({ tool, id }: RunOrigin): string => digitsOf([tool, id], 8);
export const originDigitsOf = ({ id }: RunRef): string => id.slice(10, 18);
export const idEnding = (origin: RunOrigin, stamp: unknown): string => originDigits(origin) + digitsOf(stamp, 8);
export const importedId = (start: number, ending: string): string => encodeTime(start) + ending;

/** A tool's name for an experiment may be anything. */
export function usableName(name: string): string {
  const parts = name
    .toWellFormed()
    .replace(/[\\\p{Cc}]/gu, "_")
    .slice(0, 200)
    .split("/");
  return parts.filter((part) => !pathFlaw(part)).join("/") || "imported";
}

export function checkName(name: string): void {
  if (usableName(name) !== name)
    throw new TrialbookError("usage", `"${name}" cannot name an experiment`, `Try "${usableName(name)}".`);
}

/** As a condition can hash them: what JSON has no number for becomes text. */
export function storable(params: JsonObject): JsonObject {
  const text = JSON.stringify(params, (_key, value: unknown) =>
    typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value,
  );
  checkSize("a set of params", Buffer.byteLength(text), MAX_PARAMS_BYTES);
  return mapStrings(JSON.parse(text), (one) => one.toWellFormed()) as JsonObject;
}

export interface Seeded {
  params: JsonObject;
  seed: number | bigint | null;
}

function asSeed(value: Json): Seeded["seed"] | undefined {
  if (value === null || typeof value === "bigint") return value;
  if (typeof value === "object" || !/^-?\d+$/.test(String(value))) return undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

/** Takes the seed out of the params. `name` may lead into them with dots. Undefined if there is no such whole number. */
function takeSeed(params: JsonObject, name: string): Seeded | undefined {
  for (const [key, value] of Object.entries(params)) {
    if (!name.startsWith(key.toLowerCase())) continue;
    const { [key]: _taken, ...others } = params;
    const seed = key.toLowerCase() === name ? asSeed(value) : undefined;
    if (seed !== undefined) return { params: others, seed };
    const inner =
      isObject(value) && name.startsWith(`${key.toLowerCase()}.`) && takeSeed(value, name.slice(key.length + 1));
    if (inner)
      return { ...inner, params: Object.keys(inner.params).length > 0 ? { ...others, [key]: inner.params } : others };
  }
  return undefined;
}

/** A nested run with no seed of its own has its parent's. */
export function splitSeed(params: JsonObject, name: string): Seeded {
  const lower = name.toLowerCase();
  return takeSeed(params, lower) ?? takeSeed(params, `parent.${lower}`) ?? { params, seed: null };
}

const SEED_IN_NAME = /(?:^|[-_,./ ])seed[-_= ]?(\d{1,15})(?=$|[-_,/ ])/i;

/** Takes a part such as `seed3` out of a name. */
export function splitName(name: string): { rest: string; seed: number | undefined } {
  const seed = SEED_IN_NAME.exec(name)?.[1];
  return { rest: name.replace(SEED_IN_NAME, "").replace(/^[-_,/ ]/, ""), seed: seed ? Number(seed) : undefined };
}

/** One of MLflow's runs, as it would be filed by its params and seed alone. */
export interface Filing extends Seeded {
  /** Undefined unless someone chose it. */
  name: string | undefined;
  /** What started it along with others: its parent, or its script. */
  family: string | undefined;
  /** It adds no param to those of what started it, so it always needs its name. */
  isBare?: boolean;
  /** It will never count, so no other run has to be kept apart from it. */
  isVoid?: boolean;
}

/** Of runs with equal params and seed, oldest first. One with no name goes by its place in its family. */
function labelsOf(alike: Filing[], hasRetries: boolean): [Filing, string][] {
  const turns = new Map<string, number>();
  return alike.flatMap((run): [Filing, string][] => {
    const { rest, seed } = splitName(run.name ?? "");
    const name = seed === run.seed ? rest : run.name;
    const key = `${run.family} ${name ?? ""}`;
    const turn = (turns.get(key) ?? 0) + 1;
    turns.set(key, turn);
    if (name) return [[run, hasRetries || turn === 1 ? name : `${name}-${turn}`]];
    return run.family === undefined ? [] : [[run, `run-${turn}`]];
  });
}

/**
 * Of runs with equal params and seed only the last counts, so those that are not retries of each other need their name
 * as the param `mlflow_run`. A name that is needed on one seed is given on all, so that folds line up.
 * `runs` are oldest first. With `hasRetries`, a run that repeats a name is a retry.
 */
export function namesApart(runs: Filing[], hasRetries: boolean): Map<Filing, string> {
  const names = new Map<Filing, string>();
  // Runs with no seed never replace each other.
  const seeded = runs.filter(({ seed }) => seed !== null);
  for (const condition of Map.groupBy(seeded, ({ params }) => hashJson(params)).values()) {
    const bySeed = Array.from(Map.groupBy(condition, ({ seed }) => seed).values(), (alike) =>
      labelsOf(alike, hasRetries),
    );
    const counted = bySeed.map(
      (alike) => new Set(alike.flatMap(([run, label]) => (run.isVoid || run.isBare ? [] : [label]))),
    );
    const needed = new Set(counted.flatMap((labels) => (labels.size > 1 ? [...labels] : [])));
    for (const [run, label] of bySeed.flat()) if (run.isBare || needed.has(label)) names.set(run, label);
  }
  return names;
}

export const withName = (params: JsonObject, name: string | undefined): JsonObject =>
  name === undefined ? params : { ...params, mlflow_run: name };
