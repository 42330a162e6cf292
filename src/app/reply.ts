// Pieces of operations' replies.

import { z } from "zod";
import type { Interval } from "../stats/student";
import type { Goal } from "../stats/summary";
import type { Damage } from "../system/errors";
import type { Json, JsonObject } from "../system/formats/json";

/** A schema for each of the type's fields, so that the compiler finds one that is missing. */
export type Shape<T> = { [Key in keyof Required<T>]: z.ZodType<T[Key]> };

/** Built only when it is asked for, which a command never does. */
export function shaped<T>(shape: () => Shape<T>): z.ZodType<T> {
  return z.lazy(() => z.object(shape() as z.ZodRawShape)) as unknown as z.ZodType<T>;
}

/** A type whose JSON differs from it, or that has no fixed fields. */
export function sentAs<T>(schema: () => z.ZodType): z.ZodType<T> {
  return z.lazy(schema) as z.ZodType<T>;
}

export const string = z.string();
export const number = z.number();
export const count = z.int();
export const boolean = z.boolean();
export const stringOrNull = string.nullable();
export const numberOrNull = number.nullable();
export const strings = z.array(string);
export const anyJson = sentAs<Json>(() => z.unknown());
export const anyObject = sentAs<JsonObject>(() => z.record(string, z.unknown()));
export const float = sentAs<number>(() =>
  z.union([number, string]).describe('A number, "NaN", "Infinity" or "-Infinity".'),
);
export const scalar = sentAs<number | bigint | string | boolean>(() => z.union([number, string, boolean]));
export const goal = sentAs<Goal>(() => z.enum(["min", "max"]));
export const interval = sentAs<Interval | null>(() => z.array(number).nullable());
export const damage = sentAs<Damage[]>(() => z.array(z.object({ path: string, message: string })));

/** A state or the like, to whose values later versions may add. */
export function oneOf<T extends string>(values: string): z.ZodType<T> {
  return sentAs(() => string.describe(values));
}

/** A reply that is text of any length, made as it is read. With a `name`, a file to save. */
export class Download {
  constructor(
    readonly mediaType: string,
    readonly text: string | AsyncIterable<string>,
    readonly name?: string,
    /** What could not be read, for a format that has no place for it. */
    readonly problems: Damage[] = [],
  ) {}
}

export const EXPORT_TYPES = { csv: "text/csv; charset=utf-8", json: "application/json" };

/** A reply that is a file which a workload or an agent wrote. */
export class StoredFile {
  constructor(
    readonly path: string,
    readonly mediaType?: string | null,
  ) {}
}

export const download = sentAs<Download>(() => z.instanceof(Download));
export const storedFile = sentAs<StoredFile>(() => z.instanceof(StoredFile));
