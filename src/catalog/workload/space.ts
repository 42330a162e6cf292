// The space of a tuning, as `--space` and a sweep file give it.
import type { NumberRange } from "../../stats/range";
import type { SpaceAxis } from "../../stats/tuning/axes";
import { TrialbookError } from "../../system/errors";
import { type Json, type JsonObject, stringifyJson } from "../../system/formats/json";
import { clip, fullValue, listed } from "../../text/format";
import { readGrid } from "./grid";
import { type Written, writtenAs } from "./number-types";
import { type ParamSpec, valueFlaw } from "./param-specs";
import { findSpec, splitAssignment } from "./params";
import { type Refuse, readAxis, type SweepFile, type SweptAxis } from "./sweep";

export const MAX_AXES = 30;
const MAX_CHOICES = 1000;

const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?`;
const RANGE = new RegExp(String.raw`^\s*(${NUMBER})\s*\.\.(?!\.)\s*(${NUMBER})\s*(:\s*log)?\s*$`, "i");

/** Reads `LOW..HIGH`, `LOW..HIGH:log`, or values as a grid has them. */
export function typedAxis(spec: ParamSpec, text: string, written: Written[] = []): SweepFile["axes"][number] {
  const { name } = spec;
  const refuse: Refuse = (flaw, hint) => new TrialbookError("usage", `param "${name}" ${flaw}`, hint);
  const [, low, high, log] = RANGE.exec(text) ?? [];
  if (low && high) {
    const [min, max] = writtenAs(spec, [low, high]).values;
    const given = { min: Number(low), max: Number(high), log: log !== undefined };
    return [name, readAxis(given, { min: min ?? null, max: max ?? null }, spec, refuse), refuse];
  }
  const hint = `Write it as ${name}=0..0.5, ${name}=1e-5..1e-1:log or ${name}=first,second.`;
  if (text.trim() === "") throw refuse("has an empty range", hint);
  if (text.includes("..") && (spec.type === "int" || spec.type === "float" || !text.includes(",")))
    throw refuse(`has "${text}", which is not a range`, hint);
  const values = readGrid([spec], [`${name}=${text}`], written)[name] as Json[];
  const flaw = values.map((value) => valueFlaw(spec, value)).find(Boolean);
  if (flaw) throw refuse(flaw, hint);
  return [name, values, refuse];
}

/** Numbers are sorted, since the model takes neighbours in a list of them to be alike. */
function distinct(values: Json[]): Json[] {
  const once = [...new Map(values.map((value) => [stringifyJson(value), value])).values()];
  return once.every((value) => typeof value === "number") ? once.sort((a, b) => a - b) : once;
}

export function checkedAxis([name, given, refuse]: [string, SweptAxis, Refuse]): SpaceAxis {
  const fix = `Widen it, or fix the param with --set ${name}=VALUE.`;
  if (Array.isArray(given)) {
    const values = distinct(given);
    if (values.length < 2) throw refuse("has no two values to choose from", fix);
    if (values.length > MAX_CHOICES)
      throw refuse(`has ${values.length} values, over the limit of ${MAX_CHOICES}`, "Give it a range.");
    return { name, values };
  }
  const { log, whole } = given;
  const [low, high] = whole ? [Math.ceil(given.low), Math.floor(given.high)] : [given.low, given.high];
  if (low >= high) throw refuse("has an empty range: there are no two values in it", fix);
  if (!Number.isFinite(log ? high / low : high - low) || (whole && !Number.isSafeInteger(high - low)))
    throw refuse("has a range that is too wide to count", "Narrow it.");
  return { name, low, high, ...(log && { log }), ...(whole && { whole }) };
}

export interface Space {
  axes: SpaceAxis[];
  /** The values that every run gets. */
  set: JsonObject;
}

/** What is given by name wins over the sweep file, in which a single value fixes its param. */
export function readSpace(
  specs: readonly ParamSpec[],
  given: { typed: readonly string[]; swept: SweepFile["axes"]; set: JsonObject },
  written: Written[],
): Space {
  const typed = given.typed.map((assignment) => {
    const [name, text] = splitAssignment("--space", assignment);
    return typedAxis(findSpec(specs, name), text, written);
  });
  const names = typed.map(([name]) => name);
  const twice = names.find((name, at) => names.indexOf(name) < at || Object.hasOwn(given.set, name));
  if (twice) throw new TrialbookError("usage", `param "${twice}" is given twice`, "Give it in one place.");
  const swept = given.swept.filter(([name]) => !names.includes(name) && !Object.hasOwn(given.set, name));
  const single = swept.flatMap(([name, axis]) => (Array.isArray(axis) && axis.length === 1 ? [[name, axis[0]]] : []));
  const set: JsonObject = { ...Object.fromEntries(single), ...given.set };
  const axes = [...swept.filter(([name]) => !Object.hasOwn(set, name)), ...typed].map(checkedAxis);
  if (axes.length === 0)
    throw new TrialbookError("usage", "there is nothing to tune", "Give a range, such as --space lr=1e-5..1e-1:log.");
  if (axes.length > MAX_AXES) {
    const message = `a space of ${axes.length} params is over the limit of ${MAX_AXES}`;
    throw new TrialbookError("usage", message, "Tune those that matter most, and fix the rest.");
  }
  return { axes, set };
}

/** As it was understood, since `0..1` may be two whole numbers or all between them. */
export function describeAxis(axis: SpaceAxis): string {
  if ("values" in axis) return `${axis.name} over ${listed(axis.values.map((value) => clip(fullValue(value), 20)))}`;
  const kinds = [axis.whole && "whole", axis.log && "log scale"].filter(Boolean).join(", ");
  return `${axis.name} from ${axis.low} to ${axis.high}${kinds && ` (${kinds})`}`;
}

/** A range as `typedAxis` reads it. A float's ends have a point, so that they are not taken for whole numbers. */
export function rangeText({ low, high, log, whole }: NumberRange): string {
  const end = (value: number): string => (whole || /[.e]/.test(String(value)) ? String(value) : `${value}.0`);
  return `${end(low)}..${end(high)}${log ? ":log" : ""}`;
}
