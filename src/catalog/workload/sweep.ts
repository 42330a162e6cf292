// A sweep file: lists and ranges of values, taken as a grid or sampled at random.
import { existsSync } from "node:fs";
import * as z from "zod";
import { suggest, TrialbookError } from "../../system/errors";
import { isObject, type Json, type JsonObject } from "../../system/formats/json";
import { YamlFile } from "../../system/formats/yaml";
import { sha256 } from "../../system/hash";
import { expandGrid, MAX_CONDITIONS } from "./grid";
import { type ParamSpec, valueProblem } from "./param-specs";

const howMany = z.int().min(1).max(MAX_CONDITIONS);

const axisSchema = z.preprocess(
  (value) => (isObject(value) ? value : { values: Array.isArray(value) ? value : [value] }),
  z.strictObject({
    values: z.array(z.custom<Json>()).min(1, "the list is empty").optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    log: z.boolean().optional(),
    count: howMany.optional(),
    step: z.number().positive().optional(),
  }),
);

const sweepSchema = z.strictObject({
  params: z.record(z.string(), axisSchema),
  samples: howMany.optional(),
  seed: z.int().optional(),
  replicates: howMany.optional(),
});

type Refuse = (problem: string, hint: string) => Error;

/** Either a list of values, or a function from [0, 1] onto a range. */
type Axis = Json[] | ((position: number) => number);

/** Rounded, so that 0.1 + 0.2 is the 0.3 that a person would type, and so the same condition. */
function tidy(value: number, spec: ParamSpec, digits: number): number {
  return spec.type === "int" ? Math.round(value) : Number(value.toPrecision(digits));
}

function readAxis(given: z.infer<typeof axisSchema>, spec: ParamSpec, refuse: Refuse): Axis {
  const { values, min, max, log, count, step } = given;
  if (values && Object.keys(given).length === 1) return values;
  if (values || min === undefined || max === undefined) {
    throw refuse("needs either values, or min and max", "Write [1, 2, 3] or {min: 0, max: 1, count: 5}.");
  }
  if (spec.type !== "int" && spec.type !== "float" && spec.type !== "any")
    throw refuse("is not a number", "List its values.");
  if (min > max) throw refuse("has min above max", "Swap them.");
  if (log && min <= 0) throw refuse("has a log range that reaches zero", "Make min positive.");
  if (step && (count || log)) throw refuse("has step together with count or log", "Keep count, or step alone.");
  if (step) {
    const length = Math.floor((max - min) / step + 1e-9) + 1;
    if (length > MAX_CONDITIONS)
      throw refuse(`has ${length} values, over the limit of ${MAX_CONDITIONS}`, "Take larger steps.");
    return Array.from({ length }, (_, index) => tidy(between(min, index * step), spec, 12));
  }
  const at = (low: number, high: number, position: number): number =>
    log ? low * (high / low) ** position : between(low, (high - low) * position);
  if (count)
    return Array.from({ length: count }, (_, index) => tidy(at(min, max, index / Math.max(1, count - 1)), spec, 12));
  if (spec.type === "int") return (position) => Math.floor(at(Math.ceil(min), Math.floor(max) + 1, position));
  return (position) => Math.min(max, Math.max(min, tidy(at(min, max, position), spec, 6)));
}

/** `start + offset`, where a sum that should be zero is zero, and not 5e-17. */
function between(start: number, offset: number): number {
  return Math.abs(start + offset) < Math.abs(start) * 1e-12 ? 0 : start + offset;
}

/** In [0, 1). Each param and sample has a draw of its own, so more samples or params leave the others as they were. */
function draw(seed: number, name: string, sample: number): number {
  return Number.parseInt(sha256(`${seed} ${sample} ${name}`).slice(0, 12), 16) / 2 ** 48;
}

export interface Sweep {
  paramSets: JsonObject[];
  replicates: number | undefined;
}

export function readSweep(path: string, specs: readonly ParamSpec[]): Sweep {
  if (!existsSync(path))
    throw new TrialbookError("usage", `there is no sweep file ${path}`, "Give its path from this folder.");
  const file = new YamlFile(path);
  const { params, samples, seed = 0, replicates } = file.read(sweepSchema);
  const axes = Object.entries(params).map(([name, given]): [string, Axis] => {
    const refuse: Refuse = (problem, hint) => file.error(["params", name], `param "${name}" ${problem}`, hint);
    const spec = specs.find((candidate) => candidate.name === name);
    if (!spec)
      throw refuse(
        "is not declared in workload.yaml",
        suggest(
          name,
          specs.map((known) => known.name),
        ),
      );
    const axis = readAxis(given, spec, refuse);
    if (!Array.isArray(axis) && !samples) throw refuse("is a range with no count or step", "Add one, or set samples.");
    const problem = Array.isArray(axis) && axis.map((value) => valueProblem(spec, value)).find(Boolean);
    const fix = spec.type === "str" ? "Put the value in quotes" : "Correct the value";
    if (problem) throw refuse(problem, `${fix}, or change the param's type in workload.yaml.`);
    return [name, axis];
  });
  if (!samples) return { paramSets: expandGrid([{}], Object.fromEntries(axes) as Record<string, Json[]>), replicates };
  const pick = (axis: Axis, position: number): Json =>
    Array.isArray(axis) ? (axis[Math.floor(position * axis.length)] as Json) : axis(position);
  const paramSets = Array.from({ length: samples }, (_, sample) =>
    Object.fromEntries(axes.map(([name, axis]) => [name, pick(axis, draw(seed, name, sample))])),
  );
  return { paramSets, replicates };
}
