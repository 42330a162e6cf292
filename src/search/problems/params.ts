// params.json: the values that a solution lets the engine tune.
import { join } from "node:path";
import * as z from "zod";
import type { ParamSpace, ParamValues } from "../../stats/space";
import { admits, mapSpace } from "../../stats/space";
import { messageOf } from "../../system/errors";
import { parseJson, stringifyJson } from "../../system/formats/json";
import { PARAMS_FILE } from "./contract";
import { readPlainFile } from "./untrusted";

const MAX_PARAMS_FILE_BYTES = 256 * 1024;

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
    const text = readPlainFile(join(dir, PARAMS_FILE), MAX_PARAMS_FILE_BYTES);
    return text === undefined ? { space: null, error: null } : parseParams(text);
  } catch (error) {
    return { space: null, error: messageOf(error) };
  }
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
