// Replaces bulky fields by markers, for lists of events. The record on disk is untouched.
import { isObject, type Json, type JsonObject, stringifyJson, toText } from "../../system/formats/json";
import type { Envelope } from "./vocabulary";

const LONGEST_STRING = 4096;
/** A field made of many small values is bulky too, beyond this much JSON. */
const LARGEST_FIELD = 65_536;
const PREVIEW_LENGTH = 200;

export type Elided = { __elided: { bytes: number; preview: string } };

function marker(value: Json, previewLength = PREVIEW_LENGTH): Elided {
  const text = toText(value);
  return { __elided: { bytes: Buffer.byteLength(text), preview: text.slice(0, previewLength).toWellFormed() } };
}

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

function elideStrings(value: Json, previewLength: number): Json {
  const inner = (item: Json): Json => elideStrings(item, previewLength);
  if (typeof value === "string") return value.length > LONGEST_STRING ? marker(value, previewLength) : value;
  if (Array.isArray(value)) return value.map(inner);
  return isObject(value) ? mapValues(value, inner) : value;
}

function elideField(value: Json, key: string, previewLength: number): Json {
  const bulky = key === "request" ? "messages" : key === "response" ? "raw" : undefined;
  if (!bulky || !isObject(value)) return elideStrings(value, previewLength);
  return mapValues(value, (item, name) =>
    name === bulky && item !== null ? marker(item) : elideStrings(item, previewLength),
  );
}

function bounded(envelope: Envelope, previewLength: number): Envelope {
  const event = mapValues(envelope.event, (value, key) => {
    const slim = elideField(value, key, previewLength);
    return typeof slim === "object" && stringifyJson(slim).length > LARGEST_FIELD ? marker(value, previewLength) : slim;
  });
  return { ...envelope, event };
}

/** ADB's rule: a call's request messages and raw response, and every long string. */
export function elideAsAdb(envelope: Envelope): Envelope {
  return { ...envelope, event: mapValues(envelope.event, (value, key) => elideField(value, key, PREVIEW_LENGTH)) };
}

/** ADB's rule, and then any field that is still large. */
export function elide(envelope: Envelope): Envelope {
  return bounded(envelope, PREVIEW_LENGTH);
}

/** As `elide`, but a long string keeps as much as a short one may have. */
export function elideForReading(envelope: Envelope): Envelope {
  return bounded(envelope, LONGEST_STRING);
}
