// Grids: every combination of some values for some params.
import { messageOf, TrialbookError } from "../../system/errors";
import { parseSpelled, type Spelled } from "../../system/formats/floats";
import { type Json, type JsonObject, parseJson } from "../../system/formats/json";
import { type Written, writtenAs } from "./number-types";
import type { ParamSpec } from "./param-specs";
import { findSpec, readValue, splitAssignment, textOrFile } from "./params";

export type Grid = Record<string, Json[]>;

export const MAX_CONDITIONS = 100_000;
/** A sweep of more runs than this is more likely a slip than a wish. */
export const LARGE_SWEEP = 1000;

function readList(spec: ParamSpec, text: string, expand: (word: string) => string): [Json[], Written] {
  const hint = `Write it as ${spec.name}=1,2 or, for values with commas, as a JSON list: '${spec.name}=["a,b", "c"]'.`;
  if (text.trimStart().startsWith("[")) {
    try {
      return [parseJson(text) as Json[], { spec, values: (parseSpelled(text) ?? []) as Spelled[] }];
    } catch (error) {
      throw new TrialbookError("usage", `the grid for "${spec.name}" is not valid JSON: ${messageOf(error)}`, hint);
    }
  }
  const words = text.split(",").map((word) => word.trim());
  if (words.includes("")) throw new TrialbookError("usage", `the grid for "${spec.name}" has an empty value`, hint);
  const texts = words.map(expand);
  return [texts.map((word) => readValue(spec, word)), writtenAs(spec, texts)];
}

/** Words between commas, or a JSON list. It reads no file, so a form may call it. */
export function gridValues(spec: ParamSpec, text: string): Json[] {
  return readList(spec, text, (word) => word)[0];
}

/**
 * Reads `--grid` values: words or `@path`s between commas, or a JSON list. A name given twice has both sets of values.
 * `written` gains how they were spelled.
 */
export function readGrid(specs: readonly ParamSpec[], assignments: readonly string[], written: Written[] = []): Grid {
  const byName = Map.groupBy(
    assignments.map((assignment) => splitAssignment("--grid", assignment)),
    ([name]) => name,
  );
  return Object.fromEntries(
    [...byName].map(([name, given]) => {
      const spec = findSpec(specs, name);
      const lists = given.map(([, text]) => readList(spec, text, (word) => textOrFile(name, word)));
      written.push({ spec, values: lists.flatMap(([, { values }]) => values) });
      return [name, lists.flatMap(([values]) => values)];
    }),
  );
}

/** Each of `bases` with each combination of the grid's values. The last name varies fastest. */
export function expandGrid(bases: JsonObject[], grid: Grid): JsonObject[] {
  const axes = Object.entries(grid);
  for (const [name, values] of axes) {
    if (values.length === 0)
      throw new TrialbookError("usage", `the grid has no values for "${name}"`, "Give it one or more.");
    if (bases.some((base) => Object.hasOwn(base, name))) {
      throw new TrialbookError("usage", `param "${name}" is both set and in the grid`, "Give it in one place.");
    }
  }
  const size = axes.reduce((product, [, values]) => product * values.length, bases.length);
  if (size > MAX_CONDITIONS) {
    const message = `a grid of ${size} conditions is over the limit of ${MAX_CONDITIONS} for one batch`;
    throw new TrialbookError("usage", message, "Ask for fewer at a time, or sample them at random in a sweep file.");
  }
  return axes.reduce(
    (sets, [name, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    bases,
  );
}
