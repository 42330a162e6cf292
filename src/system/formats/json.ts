// Exact JSON. Integers keep every digit (as bigint beyond 2^53), Python's bare NaN and Infinity are read,
// and everything written is strict: a number that is not finite becomes "NaN", "Infinity" or "-Infinity".

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Deeper values would overflow the stack of the code that walks them. */
const MAX_JSON_DEPTH = 200;

export const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value together with its compact, strict text, in which every number keeps its spelling. */
export interface ExactJson {
  value: Json;
  text: string;
}

const QUOTE = 34;
const BACKSLASH = 92;

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** Digits, letters, signs and the point: what numbers and bare words are made of. */
function isWordCode(code: number): boolean {
  const letter = code | 32;
  return (code >= 43 && code <= 57 && code !== 44) || (letter >= 97 && letter <= 122);
}

function reviveBigInt(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source;
  return typeof value === "number" && !Number.isSafeInteger(value) && source && /^-?\d+$/.test(source)
    ? BigInt(source)
    : value;
}

/** Parses in one scan and one native parse. Throws a SyntaxError for anything else that is not JSON. */
export function readExactJson(source: string): ExactJson {
  let text = "";
  let copied = 0;
  let depth = 0;
  let hasLongInteger = false;
  for (let at = 0; at < source.length; at++) {
    const code = source.charCodeAt(at);
    if (code === QUOTE) {
      at = endOfString(source, at);
    } else if (code === 32 || code === 10 || code === 13 || code === 9) {
      // A space between two words stays, so that `1 2` is still an error.
      if (isWordCode(source.charCodeAt(at - 1)) && /^\s+[\w.+-]/.test(source.slice(at))) continue;
      text += source.slice(copied, at);
      copied = at + 1;
    } else if (code === 123 || code === 91) {
      if (++depth > MAX_JSON_DEPTH) throw new SyntaxError(`JSON is nested over ${MAX_JSON_DEPTH} levels deep`);
    } else if (code === 125 || code === 93) {
      depth--;
    } else if (isWordCode(code)) {
      const start = at;
      let digitsOnly = true;
      for (let next = source.charCodeAt(at + 1); isWordCode(next); next = source.charCodeAt(++at + 1)) {
        if (next < 48 || next > 57) digitsOnly = false;
      }
      if (digitsOnly) {
        hasLongInteger ||= at - start >= 15;
      } else if (code === 78 || code === 73 || source.charCodeAt(start + 1) === 73) {
        const word = source.slice(start, at + 1);
        if (!isNonFinite(word) || /^\s*:/.test(source.slice(at + 1))) continue;
        text += `${source.slice(copied, start)}"${word}"`;
        copied = at + 1;
      }
    }
  }
  text = copied === 0 ? source : text + source.slice(copied);
  return { value: hasLongInteger ? JSON.parse(text, reviveBigInt) : JSON.parse(text), text };
}

/** Whether the native parser and writer, which are much faster alone, treat `value` as this module does. */
function isOrdinary(value: unknown, depth = 0): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (depth === MAX_JSON_DEPTH || "toJSON" in value) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isOrdinary(item, depth + 1)) return false;
    return true;
  }
  for (const key in value) {
    const item = (value as JsonObject)[key];
    if (typeof item !== "string" && !isOrdinary(item, depth + 1)) return false;
  }
  return true;
}

/** Longer text is scanned first, so that deep nesting is refused before it takes up memory. */
const SHORT_TEXT = 500_000;

export function parseJson(text: string): Json {
  try {
    const value: Json | undefined = text.length < SHORT_TEXT ? JSON.parse(text) : undefined;
    if (value !== undefined && isOrdinary(value)) return value;
  } catch {
    // It may hold a bare NaN.
  }
  return readExactJson(text).value;
}

/** The object that `text` holds, or undefined if it holds anything else. */
export function tryParseObject(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isNonFinite(value: unknown): value is "NaN" | "Infinity" | "-Infinity" {
  return value === "NaN" || value === "Infinity" || value === "-Infinity";
}

function exact(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return rawJSON(value.toString());
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

export function stringifyJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, isOrdinary(value) ? undefined : exact, indent);
}

/** Indented by two spaces, with the keys of every object in order: the form of a record on disk. */
export function stringifySorted(value: unknown, margin = ""): string {
  if (typeof value !== "object" || value === null) return stringifyJson(value ?? null);
  const inner = `${margin}  `;
  // Written out here because an object always lists keys such as "10" first, whatever order it is given.
  const items = Array.isArray(value)
    ? value.map((item) => stringifySorted(item, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, item]) => `${JSON.stringify(key)}: ${stringifySorted(item, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return items.length === 0 ? `${open}${close}` : `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`;
}

/** A copy of `value` with `change` applied to every string, keys included. */
export function mapStrings(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)]));
}

/** Text as it is, and any other value as JSON. */
export function toText(value: Json | object): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

/** A stored "NaN" or "-Infinity" as its number, which a CSV does not guard as a formula. Any other value stays. */
export const asNumber = <Value>(value: Value): Value | number => (isNonFinite(value) ? Number(value) : value);
