// Grids: every combination of some values for some params.
import { messageOf, TrialbookError } from "../../system/errors";
import { type Json, type JsonObject, parseJson } from "../../system/formats/json";
import type { ParamSpec } from "./param-specs";
import { findSpec, readValue, splitAssignment } from "./params";

export type Grid = Record<string, Json[]>;

export const MAX_CONDITIONS = 100_000;
/** A sweep of more runs than this is more likely a slip than a wish. */
export const LARGE_SWEEP = 1000;

/** Words between commas, or a JSON list. */
export function gridValues(spec: ParamSpec, text: string): Json[] {
  const hint = `Write it as ${spec.name}=1,2 or, for values with commas, as a JSON list: '${spec.name}=["a,b", "c"]'.`;
  if (text.trimStart().startsWith("[")) {
    try {
      return parseJson(text) as Json[];
    } catch (error) {
      throw new TrialbookError("usage", `the grid for "${spec.name}" is not valid JSON: ${messageOf(error)}`, hint);
    }
  }
  const words = text.split(",").map((word) => word.trim());
  if (words.includes("")) throw new TrialbookError("usage", `the grid for "${spec.name}" has an empty value`, hint);
  return words.map((word) => readValue(spec, word));
}

/** Reads `--grid` values: words between commas, or a JSON list. A name given twice has both sets of values. */
export function readGrid(specs: readonly ParamSpec[], assignments: readonly string[]): Grid {
  const grid = new Map<string, Json[]>();
  for (const assignment of assignments) {
    const [name, text] = splitAssignment("--grid", assignment);
    grid.set(name, [...(grid.get(name) ?? []), ...gridValues(findSpec(specs, name), text)]);
  }
  return Object.fromEntries(grid);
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
