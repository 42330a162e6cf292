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
  const bulky = key === "request" ? "messages" : key === "response" ? "raw" : undefined;
  if (!bulky || !isObject(value)) return elideStrings(value);
  return mapValues(value, (item, name) => (name === bulky && item !== null ? marker(item) : elideStrings(item)));
}

function boundField(value: Json, key: string): Json {
  const slim = elideField(value, key);
  return typeof slim === "object" && stringifyJson(slim).length > LARGEST_FIELD ? marker(value) : slim;
}

/** ADB's rule: a call's request messages and raw response, and every long string. */
export function elideAsAdb(envelope: Envelope): Envelope {
  return { ...envelope, event: mapValues(envelope.event, elideField) };
}

/** ADB's rule, and then any field that is still large. */
export function elide(envelope: Envelope): Envelope {
  return { ...envelope, event: mapValues(envelope.event, boundField) };
}
