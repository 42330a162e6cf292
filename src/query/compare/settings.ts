// What a run was given, under one list of names: its params, the flags of its command, and the params that it logged.

import { suggest, TrialbookError } from "../../system/errors";
import type { Json } from "../../system/formats/json";
import { BUILT_IN, type BuiltIn, flatParams, loggedValue, parseField } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { fieldValue } from "../table/columns";

/** By names such as `params.lr`, `argv.lr` and `logged_params.lr`. */
export type GivenSettings = ReadonlyMap<string, Json>;

const KINDS = ["params", "logged_params", "argv"];
const FLAG = /^--?(?=\p{L})/u;
const ASSIGNMENT = /^(?:--?|\+{0,2})([\p{L}_][\p{L}\p{N}_./-]*)=(.*)$/su;

/** `--lr 0.1`, `--lr=0.1` and `lr=0.1` are all `argv.lr`. The words that follow no flag are `argv` itself. */
function flagsOf(argv: readonly Json[]): [string, Json][] {
  const flags = new Map<string, Json[]>([["argv", []]]);
  let open = flags.get("argv") as Json[];
  const valuesOf = (name: string): Json[] => flags.getOrInsert(`argv.${name}`, []);
  for (const word of argv.map(String)) {
    const [, name, value] = ASSIGNMENT.exec(word) ?? [];
    if (name !== undefined) valuesOf(name).push(loggedValue(value as string));
    else if (!FLAG.test(word)) open.push(loggedValue(word));
    open = name === undefined && FLAG.test(word) ? valuesOf(word.replace(FLAG, "")) : (flags.get("argv") as Json[]);
  }
  return Array.from(flags, ([name, values]) => [name, values.length > 1 ? values : (values[0] ?? true)]);
}

function readSettings({ params, logged_params = {} }: IndexedRun): GivenSettings {
  const { argv, ...others } = params;
  const isCommand = Array.isArray(argv);
  return new Map([
    ...Array.from(flatParams(isCommand ? others : params), ([name, value]): [string, Json] => [
      `params.${name}`,
      value,
    ]),
    ...(isCommand ? flagsOf(argv) : []),
    ...Object.entries(logged_params).map(([name, value]): [string, Json] => [
      `logged_params.${name}`,
      loggedValue(value as Json),
    ]),
  ]);
}

const settingsByRun = new WeakMap<IndexedRun, GivenSettings>();

/** A regrouping asks several times for each run. */
export const settingsOf = (run: IndexedRun): GivenSettings => settingsByRun.getOrInsertComputed(run, readSettings);

/** `lr` of `params.lr`. */
export const bareName = (name: string): string => name.slice(name.indexOf(".") + 1);

/** The name among `known` that `text` means. With no prefix, params come first, and a run's own fields last. */
export function settingNamed(text: string, known: ReadonlySet<string>): string {
  const field = parseField(text.trim());
  const isGiven = field?.kind === "params" || field?.kind === "logged_params";
  const written = isGiven ? `${field.kind}.${field.name}` : text.trim();
  const flag = written.replace(/^(params\.)?(argv[.:])?-*/, "argv.");
  const found = [written, ...KINDS.map((kind) => `${kind}.${written}`), flag].find((name) => known.has(name));
  if (found ?? field?.kind === "run") return found ?? (field?.name as string);
  throw new TrialbookError("usage", `none of these runs has the field "${text}"`, suggest(written, [...known]));
}

/** Undefined if the run has none. */
export function settingValue(run: IndexedRun, settings: GivenSettings, name: string): Json | undefined {
  return Object.hasOwn(BUILT_IN, name) ? fieldValue(run, { kind: "run", name: name as BuiltIn }) : settings.get(name);
}
