// A run with only the chosen fields, each where the whole run has it.
import type { JsonObject } from "../../system/formats/json";
import { type Field, fieldKey } from "../filter/fields";
import type { IndexedRun, RunList } from "../run/run";
import { fieldValue } from "./columns";

export type TrimmedList = Omit<RunList, "runs"> & { runs: JsonObject[] };

/** It always has its id. A nested param is under its dotted name, and `min(metrics.loss)` under that very text. */
export function trimmedRun(run: IndexedRun, fields: Field[]): JsonObject {
  const trimmed: JsonObject = { id: run.id };
  for (const field of fields) {
    const value = fieldValue(run, field) ?? null;
    if (field.kind === "run") trimmed[field.name] = value;
    else if (field.kind === "metrics" && field.stat !== "last") trimmed[fieldKey(field)] = value;
    else trimmed[field.kind] = { ...(trimmed[field.kind] as JsonObject), [field.name]: value };
  }
  return trimmed;
}
