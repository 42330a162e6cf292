// What a request holds, read by a schema.

import type { z } from "zod";
import { elementOf, fromText, kindOf, readInput } from "../app/input";
import { messageOf, TrialbookError } from "../system/errors";
import type { JsonObject } from "../system/formats/json";
import { isObject, parseJson } from "../system/formats/json";

/** The fields of `input` that are typed there. An empty one is not given, unless it is text and `keepEmpty` is set. */
export function typedFields(
  input: z.ZodObject,
  typed: Pick<FormData, "getAll">,
  keepEmpty = false,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries<z.ZodType>(input.shape).flatMap(([name, field]) => {
      const all = typed.getAll(name).map(String);
      const given = keepEmpty && kindOf(field) === "string" ? all : all.filter((one) => one.trim() !== "");
      return given.length > 0 ? [[name, fromText(field, given)]] : [];
    }),
  );
}

/** A page's query, and the parts of its path. */
export function queryOf<Input extends z.ZodObject>(
  input: Input,
  request: Request,
  params: Record<string, string> = {},
): z.output<Input> {
  const typed = new URL(request.url).searchParams;
  for (const [name, value] of Object.entries(params)) typed.set(name, value);
  return readInput(input, typedFields(input, typed, true));
}

async function parsed<T>(parse: () => Promise<T>, hint: string): Promise<T> {
  try {
    return await parse();
  } catch (error) {
    throw new TrialbookError("usage", `the request's body cannot be parsed: ${messageOf(error)}`, hint);
  }
}

export async function formFields(
  input: z.ZodObject,
  request: Request,
  keepEmpty = true,
): Promise<Record<string, unknown>> {
  return typedFields(input, await parsed(() => request.formData(), "Send it as a form."), keepEmpty);
}

export async function formOf<Input extends z.ZodObject>(input: Input, request: Request): Promise<z.output<Input>> {
  return readInput(input, await formFields(input, request));
}

/** It keeps every digit. A body that is no object has no fields. */
export async function jsonBody(request: Request): Promise<JsonObject> {
  const body = await parsed(async () => parseJson(await request.text()), "Send JSON, as application/json.");
  return isObject(body) ? body : {};
}

/** Where a number is wanted, `"3"` is read as one: scripts that build their JSON as text often send that. */
export function withNumbersRead(input: z.ZodObject, body: JsonObject): Record<string, unknown> {
  const read = (field: z.ZodType | undefined, value: unknown): unknown => {
    if (field && Array.isArray(value)) return value.map((item) => read(elementOf(field), item));
    return field && typeof value === "string" && kindOf(field) === "number" ? fromText(field, [value]) : value;
  };
  return Object.fromEntries(
    Object.entries(body).map(([name, value]) => [
      name,
      read(Object.hasOwn(input.shape, name) ? input.shape[name] : undefined, value),
    ]),
  );
}
