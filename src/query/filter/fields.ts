// The names that filters, sorting and columns share.
import { suggest } from "../../system/errors";
import { isObject, type Json, type JsonObject, parseJson } from "../../system/formats/json";
import { hasIdleZero } from "../../system/formats/python";

export const BUILT_IN = {
  id: "id",
  condition: "id",
  batch: "id",
  experiment: "text",
  project: "text",
  state: "text",
  signal: "text",
  note: "text",
  tags: "list",
  seed: "number",
  replicate: "number",
  duration_s: "number",
  exit_code: "number",
  cost_usd: "number",
  frozen: "number",
  started_at: "date",
  finished_at: "date",
  source: "origin",
  revision: "origin",
} as const;

export type BuiltIn = keyof typeof BUILT_IN;
export type Stat = "last" | "min" | "max";

export type Field =
  | { kind: "run"; name: BuiltIn }
  | { kind: "params" | "logged_params"; name: string }
  | { kind: "metrics"; name: string; stat: Stat };

/** The params and metrics that some run has. */
export interface Names {
  params: string[];
  logged_params: string[];
  metrics: string[];
}

const WORD = String.raw`[\p{L}\p{N}_][\p{L}\p{M}\p{N}_/@-]*`;
const PART = `(?:${WORD}|\`(?:[^\`]|\`\`)*\`)`;
const PATH = String.raw`${PART}(?:\.${PART})*`;
const CALL = String.raw`(\w+)\s*\(\s*(${PATH})\s*\)`;

/** Matches whatever is shaped like a field, known or not. */
export const FIELD_PATTERN = `(?:${CALL}|(${PATH}))`;

const wholeField = new RegExp(`^${FIELD_PATTERN}$`, "u");
const plainName = new RegExp(String.raw`^${WORD}(?:\.${WORD})*$`, "u");
const eachPart = new RegExp(PART, "gu");

export function parseField(text: string): Field | undefined {
  const [, call, inner, bare] = wholeField.exec(text) ?? [];
  const [head = "", ...rest] = (inner ?? bare)?.match(eachPart) ?? [];
  const kind = head.toLowerCase();
  const name = rest.map((part) => (part.startsWith("`") ? part.slice(1, -1).replaceAll("``", "`") : part)).join(".");
  const stat = call?.toLowerCase() ?? "last";
  if (rest.length === 0) {
    return !call && Object.hasOwn(BUILT_IN, kind) ? { kind: "run", name: kind as BuiltIn } : undefined;
  }
  if (kind === "metrics" && (stat === "last" || stat === "min" || stat === "max")) return { kind, name, stat };
  return (kind === "params" || kind === "logged_params") && !call ? { kind, name } : undefined;
}

/** The fields of a run that can be its result, as a metric can. */
export const RESULT_FIELDS = ["duration_s", "cost_usd"];

/** What `text` takes of a metric, and the names that it may mean, the plainest first. */
export function spellingsOf(text: string): { stat: Stat; names: string[] } {
  const call = /^(max|min|last)\s*\((.*)\)$/is.exec(text.trim());
  const written = (call?.[2] ?? text).trim();
  const field = parseField(written) ?? parseField(`metrics.${written}`);
  const names = [written, field?.kind === "metrics" ? field.name : written, `instance/${written}`];
  return { stat: (call?.[1]?.toLowerCase() ?? "last") as Stat, names };
}

/** The field as a filter writes it. */
export function fieldKey(field: Field): string {
  if (field.kind === "run") return field.name;
  const path = `${field.kind}.${plainName.test(field.name) ? field.name : `\`${field.name.replaceAll("`", "``")}\``}`;
  return field.kind === "metrics" && field.stat !== "last" ? `${field.stat}(${path})` : path;
}

export function allKeys({ params, logged_params, metrics }: Names): string[] {
  return [
    ...Object.keys(BUILT_IN),
    ...params.map((name) => fieldKey({ kind: "params", name })),
    ...metrics.map((name) => fieldKey({ kind: "metrics", name, stat: "last" })),
    ...logged_params.map((name) => fieldKey({ kind: "logged_params", name })),
  ];
}

/** The hint for a name that is not known. */
export function suggestField(text: string, names: Names): string {
  const [, call, inner] = wholeField.exec(text) ?? [];
  const wanted = inner ?? text;
  const keys = allKeys(names);
  if (call && keys.includes(wanted)) return "Only min(), max() and last() exist, and each takes a metric.";
  const bare = wanted.replace(/^(params?|metrics?|logged(_params?)?)\./i, "");
  const exact = keys.find((key) => ["params", "metrics", "logged_params"].some((kind) => key === `${kind}.${bare}`));
  if (exact) return `Did you mean "${exact}"?`;
  const kin = keys.filter((key) => key.startsWith(wanted.slice(0, wanted.indexOf(".") + 1)));
  return suggest(wanted, kin.length > 0 ? kin : keys);
}

/** The fields of a list that commas separate. A comma in backticks is part of a name. */
export function splitFields(list: string): string[] {
  return (list.match(/(?:`[^`]*`|[^,])+/g) ?? []).flatMap((key) => key.trim() || []);
}

const PYTHON_WORDS = new Map<Json, Json>(Object.entries({ True: true, False: false, None: null }));

/** What a logged param compares as. MLflow sends each as Python prints it, and that is read back: "0.1" is a number. */
export function comparedValue(value: Json): Json {
  if (PYTHON_WORDS.has(value)) return PYTHON_WORDS.get(value) as Json;
  try {
    return typeof value === "string" && /^[-\d[]/.test(value) ? parseJson(value) : value;
  } catch {
    return value;
  }
}

/** What it is shown and grouped as. The versions `3.1` and `3.10` must not be one number. */
export const loggedValue = (value: Json): Json =>
  typeof value === "string" && hasIdleZero(value) ? value : comparedValue(value);

const MAX_PARAM_NAMES = 2000;

/** Each leaf under its dotted name. A param that is itself called `a.b` wins over `b` inside `a`. */
export function flatParams(params: JsonObject): Map<string, Json> {
  const flat = new Map<string, Json>();
  const pending = Object.entries(params);
  for (const [name, value] of pending) {
    if (flat.size >= MAX_PARAM_NAMES) break;
    const inner = isObject(value) ? Object.entries(value).slice(0, MAX_PARAM_NAMES) : [];
    for (const [key, item] of inner) pending.push([`${name}.${key}`, item]);
    if (inner.length === 0 && !flat.has(name)) flat.set(name, value);
  }
  return flat;
}
