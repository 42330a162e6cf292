// Pieces of operations' inputs, and how an input is read. A field's description is its help, and the hint that a wrong value gets.

import { z } from "zod";
import { suggest, TrialbookError } from "../system/errors";
import type { JsonObject } from "../system/formats/json";
import { isObject, tryParseObject } from "../system/formats/json";
import { parseDuration } from "../text/duration";

export const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);
export const texts = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(description);
export const flag = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description);

export function wholeNumber(description: string, min: number, max = Number.MAX_SAFE_INTEGER): z.ZodOptional<z.ZodInt> {
  return z.int().min(min).max(max).optional().describe(description);
}

export function jsonObject(description: string): z.ZodOptional<z.ZodType<JsonObject>> {
  return z.custom<JsonObject>(isObject).meta({ type: "object" }).optional().describe(description);
}

/** As a number, or as it is typed: `2.50` or `$2.50`. */
export function dollars(description: string, amount: z.ZodNumber): z.ZodOptional<z.ZodType<number>> {
  const read = (given: unknown): unknown =>
    typeof given === "string" && /^\$?(\d+\.?\d*|\.\d+)$/.test(given) ? Number(given.replace("$", "")) : given;
  return z
    .preprocess(read, amount.describe(`US dollars${amount.safeParse(0).success ? "" : " above zero"}, such as 2.50`))
    .optional()
    .describe(description);
}

/** Gives seconds. */
export function timeSpan(
  description: string,
  least: "zero" | "above zero" = "above zero",
): z.ZodOptional<z.ZodType<number>> {
  return z
    .union([z.string(), z.number()])
    .transform((given) => parseDuration(given) ?? Number.NaN)
    .pipe((least === "zero" ? z.number() : z.number().positive()).describe("a length of time, such as 90s, 10m or 2h"))
    .optional()
    .describe(description);
}

export const runId = z.string().describe("a run's id, the start of it, or latest");
export const workId = z.string().describe("a run, a batch, or latest; the start of an id is enough");

/** The schema under any `optional` and `default`. */
function bare(schema: z.ZodType): z.ZodType {
  return "innerType" in schema.def ? bare(schema.def.innerType as z.ZodType) : schema;
}

/** Such as `number`, `boolean` or `array`. */
export function kindOf(field: z.ZodType): string {
  return bare(field).def.type;
}

/** Undefined unless the field is a list. */
export function elementOf(field: z.ZodType): z.ZodType | undefined {
  const schema = bare(field);
  return schema instanceof z.ZodArray ? (schema.element as z.ZodType) : undefined;
}

export function choicesOf(field: z.ZodType): string[] | undefined {
  const schema = bare(field);
  return schema instanceof z.ZodEnum ? schema.options.map(String) : undefined;
}

/** What a field takes, such as "a whole number from 1 to 64". */
export function expectation(field: z.ZodType): string | undefined {
  const schema = bare(field);
  if (schema instanceof z.ZodPipe) return (schema.out as z.ZodType).description;
  if (schema instanceof z.ZodArray) return "a list";
  if (schema instanceof z.ZodBoolean) return "true or false";
  if (!(schema instanceof z.ZodNumber)) return choicesOf(schema)?.join(" or ");
  const { minValue, maxValue, format } = schema;
  const from = Number.isFinite(minValue) ? ` from ${minValue}` : "";
  const to = maxValue === Number.MAX_SAFE_INTEGER ? " to 2^53 - 1" : Number.isFinite(maxValue) ? ` to ${maxValue}` : "";
  return `a ${format === "safeint" ? "whole " : ""}number${from}${to}`;
}

const BOOLEANS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

/** A field's value from a command line, an address or a form. Text that does not fit stays text, for the schema to refuse. */
export function fromText(field: z.ZodType, typed: readonly string[]): unknown {
  const [kind, last = ""] = [kindOf(field), typed.at(-1)];
  if (kind === "array") return typed;
  if (kind === "number") return /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(last) ? Number(last) : last;
  if (kind === "boolean") return BOOLEANS.get(last) ?? last;
  return (kind === "record" && tryParseObject(last)) || last;
}

export function readInput<Input extends z.ZodObject>(input: Input, given: unknown): z.output<Input> {
  const { data, error } = input.safeParse(given, { jitless: true, reportInput: true });
  const issue = error?.issues[0];
  if (!issue) return data as z.output<Input>;
  const name = String(issue.path[0] ?? "");
  const field: z.ZodType | undefined = input.shape[name];
  if (!field)
    throw new TrialbookError("usage", "the input is not an object", "Send names with their values, as in {}.");
  const isRange = typeof issue.input === "number" && (issue.code === "too_big" || issue.code === "too_small");
  const message = isRange ? `${issue.input} is out of range` : `${issue.path.join(".")} is missing or not valid`;
  throw new TrialbookError(
    "usage",
    message,
    `${name}: ${[field.description, expectation(field)].filter(Boolean).join("; ")}.`,
  );
}

/** For a face that a program writes to, where a misspelled key must not pass for an absent one. */
export function refuseUnknown(what: string, given: object, known: string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new TrialbookError("usage", `${what} has an unknown key, "${unknown}"`, suggest(unknown, known));
}
