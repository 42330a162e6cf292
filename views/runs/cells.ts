// How a column of runs reads, in the terminal and on the page alike.
import type { BuiltIn, Field } from "../../src/query/filter/fields";
import type { Json } from "../../src/system/formats/json";
import { formatAge, formatDuration, formatValue, fullValue, shortId, shortSource } from "../../src/text/format";

const labels: Record<BuiltIn, string> = {
  id: "Run",
  condition: "Condition",
  batch: "Batch",
  experiment: "Experiment",
  project: "Project",
  state: "State",
  signal: "Signal",
  note: "Note",
  tags: "Tags",
  seed: "Seed",
  replicate: "Replicate",
  duration_s: "Took",
  exit_code: "Exit code",
  cost_usd: "Cost ($)",
  frozen: "Frozen",
  started_at: "Started",
  finished_at: "Finished",
  source: "Source",
  revision: "Revision",
};

export function columnLabel(field: Field): string {
  if (field.kind === "run") return labels[field.name];
  return field.kind === "metrics" && field.stat !== "last" ? `${field.stat}(${field.name})` : field.name;
}

/** A param is never rounded, since two that differ must not read alike. */
export function cellText(field: Field, value: Json | undefined): string {
  if (value === undefined) return "";
  if (field.kind !== "run") return field.kind === "metrics" ? formatValue(value) : fullValue(value);
  if (field.name === "started_at" || field.name === "finished_at") return formatAge(String(value));
  if (field.name === "condition" || field.name === "batch") return shortId(String(value));
  if (field.name === "source") return shortSource(String(value));
  if (field.name === "duration_s") return formatDuration(Number(value));
  return Array.isArray(value) ? value.join(", ") : formatValue(value);
}
