// 1.0 and 1 are one number here, and two to Python. Marks say which whole numbers in a value are floats.
import { isObject, type Json, rawJSON } from "./json";

/** A whole number that is written with a decimal point. */
export class WholeFloat {
  constructor(readonly value: number) {}

  toString(): string {
    return `${this.value}.0`;
  }

  toJSON(): unknown {
    return rawJSON(this.toString());
  }
}

export type Spelled = Exclude<Json, object> | WholeFloat | Spelled[] | { [key: string]: Spelled };
export type SpelledObject = Record<string, Spelled>;

/** From 1e21 on, a number is written with an exponent, which makes it a float already. */
const looksWhole = (value: unknown): value is number => Number.isInteger(value) && Math.abs(value as number) < 1e21;

/** A number as its `source` text has it. */
export function asWritten<T>(value: T, source = ""): T | WholeFloat {
  return looksWhole(value) && source.includes(".") ? new WholeFloat(value) : value;
}

/** Undefined if `text` is not JSON. */
export function parseSpelled(text: string): Spelled | undefined {
  try {
    return JSON.parse(text, (_key, value, context?: { source?: string }) => asWritten(value, context?.source));
  } catch {
    return undefined;
  }
}

/** Each number in `value`, by its dotted path. An item of a list has its index there. */
export function numbersIn(value: Spelled | undefined, path: string): [path: string, value: number | WholeFloat][] {
  if (typeof value === "number" || value instanceof WholeFloat) return [[path, value]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => numbersIn(item, `${path}.${key}`));
}

/** A mark is a path, in which `*` stands for every item of a list, or `path=value` for that value alone. */
export function withFloats(values: Record<string, Json>, marks: readonly string[] = []): SpelledObject {
  if (marks.length === 0) return values;
  const marked = new Set(marks);
  const spell = (value: Json, path: string, general: string): Spelled => {
    if (Array.isArray(value)) return value.map((item, index) => spell(item, `${path}.${index}`, `${general}.*`));
    if (isObject(value)) {
      const entries = Object.entries(value);
      return Object.fromEntries(
        entries.map(([key, item]) => [key, spell(item, `${path}.${key}`, `${general}.${key}`)]),
      );
    }
    if (!looksWhole(value)) return value;
    return [path, general, `${path}=${value}`].some((mark) => marked.has(mark)) ? new WholeFloat(value) : value;
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, spell(value, name, name)]));
}

/** The paths of the whole numbers that are floats. */
export function floatPaths(values: SpelledObject): string[] {
  const numbers = Object.entries(values).flatMap(([name, value]) => numbersIn(value, name));
  return numbers.flatMap(([path, value]) => (value instanceof WholeFloat ? path : []));
}
