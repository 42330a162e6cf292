// Replaces bulky fields by markers, for lists of events. The record on disk is untouched.
import { isObject, type Json, type JsonObject, stringifyJson, toText } from "../system/json";
import type { Envelope } from "./events";

const LONGEST_STRING = 4096;
/** A field made of many small values is bulky too, beyond this much JSON. */
const LARGEST_FIELD = 65_536;
const PREVIEW_LENGTH = 200;

export type Elided = { __elided: { bytes: number; preview: string } };

function marker(value: Json): Elided {
  const text = toText(value);
  return { __elided: { bytes: Buffer.byteLength(text), preview: text.slice(0, PREVIEW_LENGTH).toWellFormed() } };
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

function elideStrings(value: Json): Json {
  if (typeof value === "string") return value.length > LONGEST_STRING ? marker(value) : value;
  if (Array.isArray(value)) return value.map(elideStrings);
  return isObject(value) ? mapValues(value, elideStrings) : value;
}

function elideField(value: Json, key: string): Json {
  if (typeof value !== "object" || value === null) return elideStrings(value);
  const bulky = key === "request" ? "messages" : key === "response" ? "raw" : undefined;
  const slim =
    bulky && isObject(value)
      ? mapValues(value, (item, name) => (name === bulky && item !== null ? marker(item) : elideStrings(item)))
      : elideStrings(value);
  return stringifyJson(slim).length > LARGEST_FIELD ? marker(value) : slim;
}

export function elide(envelope: Envelope): Envelope {
  return { ...envelope, event: mapValues(envelope.event, elideField) };
}
