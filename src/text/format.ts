// How values read to a person, in the terminal and on pages alike.
import prettyMilliseconds from "pretty-ms";
import type { Json } from "../system/formats/json";

/** The whole of a value: text as it is, and the rest much as JSON writes it. */
export function fullValue(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value);
  const inner = (item: Json): string => (typeof item === "string" ? JSON.stringify(item) : fullValue(item));
  if (Array.isArray(value)) return `[${value.map(inner).join(", ")}]`;
  const entries = Object.entries(value).map(([key, item]) => `${inner(key)}: ${inner(item)}`);
  return `{${entries.join(", ")}}`;
}

/** Whole numbers in full, others to this many significant digits. */
export function formatDigits(value: number, digits: number): string {
  if (Number.isSafeInteger(value) || !Number.isFinite(value)) return String(value);
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  return size < 1e-4 || size >= 1e9 ? rounded.toExponential() : String(rounded);
}

export const USUAL_DIGITS = 5;

export function formatValue(value: Json): string {
  return typeof value === "number" ? formatDigits(value, USUAL_DIGITS) : fullValue(value);
}

export function formatDuration(seconds: number): string {
  return prettyMilliseconds(Math.round(Math.max(0, seconds) * 1000), { unitCount: 2 });
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** Ids are shown as their first 12 characters. */
export function shortId(id: string): string {
  return id.slice(0, 12);
}

export function shortSource(source: string | null): string {
  return source?.slice(source.lastIndexOf(":") + 1).slice(0, 8) || "none";
}

/** Such as `3m ago`; a date once it is over a week old. */
export function formatAge(timestamp: string, now = Date.now()): string {
  const age = now - Date.parse(timestamp);
  if (!(age < 7 * 86_400_000)) return timestamp.slice(0, 10);
  return age < 1000 ? "just now" : `${prettyMilliseconds(age, { compact: true })} ago`;
}

/** `name=value` pairs on one line. */
export function formatPairs(values: Record<string, Json>, format = formatValue): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${clip(format(value), 40)}`)
    .join(" ");
}

/** The declared results' values, or else the first few metrics. */
export function headline<T>(metrics: Record<string, T>, results: Record<string, unknown>): Record<string, T> {
  const all = Object.entries(metrics);
  const declared = all.filter(([name]) => Object.hasOwn(results, name));
  return Object.fromEntries(declared.length > 0 ? declared : all.slice(0, 3));
}

/** The first few, and how many more there are. */
export function listed(names: readonly string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

const OPENING_WORD =
  /^(an?|the|this|that|there|its?|no|none|nothing|not|in|your|cannot|could|unknown|stopped|killed|timed|exited|left) /;

/** A message with a capital, unless it may begin with a name or a path, whose case matters. */
export function sentence(message: string): string {
  return OPENING_WORD.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
}
