// A sweep file: lists and ranges of values, taken as a grid or sampled at random.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { draw } from "../../stats/random";
import { choiceAt, evenlySpaced, everyStep, type NumberRange, stepCount, valueAt } from "../../stats/range";
import { TrialbookError } from "../../system/errors";
import { type Spelled, type SpelledObject, WholeFloat } from "../../system/formats/floats";
import { isObject, type Json, type JsonObject } from "../../system/formats/json";
import { YamlFile } from "../../system/formats/yaml";
import { expandGrid, MAX_CONDITIONS } from "./grid";
import { isWholeRange, type Written } from "./number-types";
import { type ParamSpec, valueFlaw } from "./param-specs";
import { findSpec, readValue, readValueFile } from "./params";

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
    type: z.enum(["int", "float"]).optional(),
  }),
);

const sweepSchema = z.strictObject({
  params: z.record(z.string(), axisSchema),
  samples: howMany.optional(),
  seed: z.int().optional(),
  replicates: howMany.optional(),
});

export type Refuse = (flaw: string, hint: string) => Error;

/** What a param may be: one of a list, or any value of a range. */
export type SweptAxis = Json[] | NumberRange;

const SAMPLED_DIGITS = 6;

/** `written` is `given` as it was spelled. */
export function readAxis(
  given: z.infer<typeof axisSchema>,
  written: SpelledObject,
  spec: ParamSpec,
  refuse: Refuse,
): SweptAxis {
  const { values, min, max, log, count, step, type } = given;
  if (values && Object.keys(given).length === 1) return values;
  if (values || min === undefined || max === undefined) {
    throw refuse("needs either values, or min and max", "Write [1, 2, 3] or {min: 0, max: 1, count: 5}.");
  }
  if (spec.type !== "int" && spec.type !== "float" && spec.type !== "any")
    throw refuse("is not a number", "List its values.");
  if (min > max) throw refuse("has min above max", "Swap them.");
  if (log && min <= 0) throw refuse("has a log range that reaches zero", "Make min positive.");
  if (step && (count || log)) throw refuse("has step together with count or log", "Keep count, or step alone.");
  if (type === "float" && spec.type === "int") throw refuse("is declared int", "Leave out the range's type.");
  const whole = isWholeRange(spec, [written.min, written.max, written.step], type);
  if (whole && Math.ceil(min) > max) throw refuse("has no whole number in its range", "Widen the range.");
  const range = { low: min, high: max, log, whole };
  if (count) return evenlySpaced(range, count);
  if (!step) return range;
  const length = stepCount(range, step);
  if (length <= MAX_CONDITIONS) return everyStep(range, step);
  throw refuse(`has ${length} values, over the limit of ${MAX_CONDITIONS}`, "Take larger steps.");
}

export interface Sweep {
  paramSets: JsonObject[];
  replicates: number | undefined;
}

/** As on the command line, `@path` stands for a file's content. A path starts beside the sweep file, or else here. */
function valueOrFile(spec: ParamSpec, value: Json, sweepPath: string): Json {
  if (typeof value !== "string" || !value.startsWith("@")) return value;
  const path = [dirname(sweepPath), "."].map((folder) => resolve(folder, value.slice(1))).find(existsSync);
  // Other text, such as a handle, may start with @ too.
  if (!path && !/\.(txt|md|json|j2|jinja)$/.test(value)) return value;
  return readValue(spec, readValueFile(spec.name, path ?? value.slice(1)));
}

export interface SweepFile extends Omit<z.infer<typeof sweepSchema>, "params"> {
  axes: [name: string, axis: SweptAxis, refuse: Refuse][];
}

/** `written` gains how the values were spelled. */
export function readSweepFile(path: string, specs: readonly ParamSpec[], written: Written[]): SweepFile {
  if (!existsSync(path))
    throw new TrialbookError("usage", `there is no sweep file ${path}`, "Give its path from this folder.");
  const file = new YamlFile(path);
  const { params, ...counts } = file.read(sweepSchema);
  const spelled = (file.spelled() as { params: SpelledObject }).params;
  const axes = Object.entries(params).map(([name, given]): SweepFile["axes"][number] => {
    const refuse: Refuse = (flaw, hint) => file.error(["params", name], `param "${name}" ${flaw}`, hint);
    let spec: ParamSpec;
    try {
      spec = findSpec(specs, name);
    } catch (error) {
      throw refuse("is not declared in workload.yaml", (error as TrialbookError).hint ?? "");
    }
    const own = spelled[name];
    const long = (isObject(own) && !(own instanceof WholeFloat) ? own : { values: [own].flat() }) as SpelledObject;
    written.push({ spec, values: (long.values ?? []) as Spelled[], allFloat: given.type === "float" });
    const values = given.values?.map((value) => valueOrFile(spec, value, path));
    const axis = readAxis({ ...given, ...(values && { values }) }, long, spec, refuse);
    const flaw = Array.isArray(axis) && axis.map((value) => valueFlaw(spec, value)).find(Boolean);
    const fix = spec.type === "str" ? "Put the value in quotes" : "Correct the value";
    if (flaw) throw refuse(flaw, `${fix}, or change the param's type in workload.yaml.`);
    return [name, axis, refuse];
  });
  return { axes, ...counts };
}

export function readSweep(path: string, specs: readonly ParamSpec[], written: Written[] = []): Sweep {
  const { axes, samples, seed = 0, replicates } = readSweepFile(path, specs, written);
  if (!samples) {
    const lists = axes.map(([name, axis, refuse]) => {
      if (Array.isArray(axis)) return [name, axis];
      throw refuse("is a range with no count or step", "Add one, or set samples.");
    });
    return { paramSets: expandGrid([{}], Object.fromEntries(lists)), replicates };
  }
  const pick = (axis: SweptAxis, position: number): Json =>
    Array.isArray(axis) ? choiceAt(axis, position) : valueAt(axis, position, SAMPLED_DIGITS);
  const paramSets = Array.from({ length: samples }, (_, sample) =>
    Object.fromEntries(axes.map(([name, axis]) => [name, pick(axis, draw(seed, name, sample))])),
  );
  return { paramSets, replicates };
}
