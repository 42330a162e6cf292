// Which runs the workspace is about, and filters written for the reader.
import { isNonFinite, type Json, stringifyJson } from "../../system/formats/json";
import { type Field, fieldKey } from "../filter/fields";
import { Query } from "../filter/sql";
import type { Snapshot } from "../index/snapshot";

export const FACETS = ["experiment", "state", "tag"] as const;
export type Facet = (typeof FACETS)[number];

/** A run must pass the filter, and have one of the values of each facet that is given. */
export type Narrowing = { where?: string } & { [Name in Facet]?: string[] };

/** A value as a filter writes it. */
export function literal(value: Json): string {
  if (typeof value === "object" && value !== null) return literal(stringifyJson(value));
  return typeof value === "string" ? `'${value.replace(/['\\]/g, "\\$&")}'` : String(value);
}

/** The filter for the runs whose field has this value, or none. */
export function fieldIs(field: Field, value: Json | undefined): string {
  const isNumber = field.kind === "metrics" && isNonFinite(value);
  return `${fieldKey(field)} = ${isNumber ? value : literal(value ?? null)}`;
}

/** One filter that holds where all of these do. */
export function allOf(filters: (string | undefined)[]): string {
  const given = filters.filter((filter) => filter?.trim()) as string[];
  const bracketed = (filter: string): string => (/\bor\b|\|\|/i.test(filter) ? `(${filter})` : filter);
  return given.length === 1 ? (given[0] as string) : given.map(bracketed).join(" and ");
}

export function filterOf({ where, experiment, state, tag }: Narrowing): string {
  const among = (name: string, values: string[] = []): string | undefined =>
    values.length > 1
      ? `${name} in (${values.map(literal).join(", ")})`
      : values[0] && `${name} = ${literal(values[0])}`;
  return allOf([where, among("experiment", experiment), among("state", state), among("tags", tag)]);
}

/** As `filterOf`, but what was typed is checked alone first, so that a mistake's position is the one in the field. */
export function checkedFilter({ vocabulary }: Snapshot, narrowing: Narrowing): string {
  const filter = filterOf(narrowing);
  if (filter !== narrowing.where) new Query(vocabulary, { where: narrowing.where });
  return filter;
}

/** What whoever asks this should know about the answer. */
export function caveatOf(filter = ""): string | undefined {
  if (!/\bstate\s*(==?|in\s*\([^)]*)\s*['"]cancelled/i.test(filter)) return undefined;
  return "A cancelled run never started, so no record of it is kept. Only its batch lists it.";
}
