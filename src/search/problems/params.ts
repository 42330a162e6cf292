// params.json: the values that a solution lets the engine tune.
import { join } from "node:path";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import * as z from "zod";
import { messageOf } from "../../system/errors";
import { parseJson, stringifyJson } from "../../system/formats/json";
import { PARAMS_FILE } from "./contract";
import { readPlainFile } from "./untrusted";

export type ParamValue = string | number | boolean;
export type ParamValues = Record<string, ParamValue>;

export interface NumericParam {
  type: "int" | "float";
  low: number;
  high: number;
  log?: boolean;
  step?: number;
  default: number;
  value?: number;
}

export interface CategoricalParam {
  type: "categorical";
  choices: ParamValue[];
  default: ParamValue;
  value?: ParamValue;
}

export type ParamSpec = NumericParam | CategoricalParam;
export type ParamSpace = Record<string, ParamSpec>;

const MAX_PARAMS_BYTES = 256 * 1024;

const numeric = (type: "int" | "float", number: z.ZodNumber) =>
  z
    .strictObject({
      type: z.literal(type),
      low: number,
      high: number,
      log: z.boolean().optional(),
      step: number.positive().optional(),
      default: number,
      value: number.optional(),
    })
    .refine(({ low, high }) => low < high, "low must be below high")
    .refine(({ low, log }) => !log || low > 0, "log needs low above 0")
    .refine((spec) => spec.low <= spec.default && spec.default <= spec.high, "default must be from low to high");

const scalar = z.union([z.string(), z.number(), z.boolean()], "expected text, a number, true or false");
const categorical = z
  .strictObject({ type: z.literal("categorical"), choices: z.array(scalar), default: scalar, value: scalar.optional() })
  .refine(({ choices }) => new Set(choices).size === choices.length, "a choice is repeated")
  .refine(({ choices }) => new Set(choices.map((choice) => typeof choice)).size < 2, "choices must be of one type")
  .refine((spec) => spec.choices.includes(spec.default), "default must be one of the choices");

const schema = z
  .record(
    z.string().regex(/^[\p{ID_Start}_]\p{ID_Continue}*$/u),
    z.discriminatedUnion("type", [numeric("int", z.int()), numeric("float", z.number()), categorical], {
      error: 'expected an object whose type is "int", "float" or "categorical"',
    }),
    { error: ({ code }) => (code === "invalid_key" ? "a name must be an identifier" : "expected an object") },
  )
  .refine((space) => Object.keys(space).length > 0, "it declares nothing");

/** Both are null if there is no file. */
export interface DeclaredParams {
  space: ParamSpace | null;
  error: string | null;
}

export function parseParams(text: string): DeclaredParams {
  try {
    const { data, error } = schema.safeParse(parseJson(text), { jitless: true });
    if (data) return { space: data, error: null };
    const faults = error.issues.slice(0, 5).map(({ path, message }) => [...path, ` ${message}`].join(":"));
    return { space: null, error: `${PARAMS_FILE}: ${faults.map((fault) => fault.trim()).join("; ")}` };
  } catch (error) {
    return { space: null, error: `${PARAMS_FILE}: ${messageOf(error)}` };
  }
}

/** What the params.json in `dir` declares. A fault in it is the candidate's, so it is returned and not thrown. */
export function readParams(dir: string): DeclaredParams {
  try {
    const text = readPlainFile(join(dir, PARAMS_FILE), MAX_PARAMS_BYTES);
    return text === undefined ? { space: null, error: null } : parseParams(text);
  } catch (error) {
    return { space: null, error: messageOf(error) };
  }
}

export function admits(spec: ParamSpec, value: unknown): value is ParamValue {
  if (spec.type === "categorical") return spec.choices.includes(value as ParamValue);
  const isOfType = spec.type === "int" ? Number.isInteger(value) : typeof value === "number";
  return isOfType && spec.low <= (value as number) && (value as number) <= spec.high;
}

function mapSpace<T>(space: ParamSpace, change: (spec: ParamSpec, name: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(space).map(([name, spec]) => [name, change(spec, name)]));
}

/** Every declared param: its value in `values` where the declaration admits that, else its default. */
export function valuesOf(space: ParamSpace, values: Record<string, unknown> = {}): ParamValues {
  return mapSpace(space, (spec, name) => (admits(spec, values[name]) ? values[name] : spec.default));
}

/** The text of a params.json with `values` as each param's `value` (for a trial) or `default` (for a child). */
export function paramsText(space: ParamSpace, values: Record<string, unknown>, as: "value" | "default"): string {
  const all = valuesOf(space, values);
  return `${stringifyJson(
    mapSpace(space, ({ value: _, ...spec }, name) => ({ ...spec, [as]: all[name] })),
    2,
  )}\n`;
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed: number): () => number {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}

/** The value that lies `fraction` (0 to 1) of the way through a param's range, on its own scale and steps. */
export function valueAt(spec: ParamSpec, fraction: number): ParamValue {
  if (spec.type === "categorical") {
    return spec.choices[Math.min(spec.choices.length - 1, Math.floor(fraction * spec.choices.length))] as ParamValue;
  }
  const { low, high } = spec;
  const step = spec.step ?? (spec.type === "int" ? 1 : 0);
  const steps = step && Math.floor((high - low) / step + 1e-9);
  // The last step gets as wide a share of the range as the others.
  const top = step ? low + (steps + 1) * step : high;
  const point = spec.log ? low * (top / low) ** fraction : low + (top - low) * fraction;
  const value = step ? low + Math.min(steps, Math.floor((point - low) / step)) * step : point;
  return Math.min(high, Math.max(low, spec.type === "int" ? value : Number(value.toPrecision(12))));
}

export function sampleParams(space: ParamSpace, seed: number): ParamValues {
  const random = seededRandom(seed);
  return mapSpace(space, (spec) => valueAt(spec, random()));
}
