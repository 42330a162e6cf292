// Any number of runs as CSV or JSON, a piece at a time.
import { isNonFinite, type Json, stringifyJson } from "../../system/formats/json";
import type { Field } from "../filter/fields";
import { brief } from "../index/rows";
import type { IndexedRun, RunList } from "../run/run";
import { metricNames } from "../run/stats";
import type { RunIndex } from "../run-index";
import { fieldValue } from "./columns";
import type { ExportOptions } from "./export-plan";
import { trimmedRun } from "./trim";

const RUNS_IN_A_PIECE = 500;
/** Fewer runs are taken at once where they have many metrics. */
const METRICS_IN_A_PIECE = 40_000;

function heading(field: Field): string {
  const path = field.kind === "run" ? field.name : `${field.kind}.${field.name}`;
  return field.kind === "metrics" && field.stat !== "last" ? `${field.stat}(${path})` : path;
}

function cell(run: IndexedRun, field: Field): Json {
  const value = fieldValue(run, field);
  if (value === undefined) return null;
  if (field.kind === "run" && field.name === "tags") return run.tags.join(",");
  if (field.kind === "metrics" && isNonFinite(value)) return Number(value);
  return typeof value === "object" ? stringifyJson(value) : value;
}

async function* csv(fields: Field[], pieces: AsyncIterable<IndexedRun[]>): AsyncGenerator<string> {
  const { csvCell, csvLines } = await import("../../system/formats/csv");
  yield csvLines([fields.map(heading)]);
  for await (const runs of pieces) {
    yield runs.map((run) => `${fields.map((field) => csvCell(cell(run, field))).join()}\n`).join("");
  }
}

async function* json(
  rest: Omit<RunList, "runs">,
  fields: Field[] | undefined,
  pieces: AsyncIterable<IndexedRun[]>,
): AsyncGenerator<string> {
  yield `{"total":${rest.total},"runs":[`;
  let comma = "";
  for await (const runs of pieces) {
    yield comma + stringifyJson(runs.map((run) => (fields ? trimmedRun(run, fields) : brief(run)))).slice(1, -1);
    comma = ",";
  }
  yield `],"problems":${stringifyJson(rest.problems)}}\n`;
}

/** In the order given. A run that was removed meanwhile is left out. */
export async function* runsInPieces(index: RunIndex, ids: string[]): AsyncGenerator<IndexedRun[]> {
  for (let start = 0, size = 20; start < ids.length; ) {
    const wanted = ids.slice(start, start + size);
    const runs = await index.all({ ids: wanted });
    const byId = new Map(runs.map((run) => [run.id, run]));
    start += size;
    size = Math.min(RUNS_IN_A_PIECE, Math.ceil(METRICS_IN_A_PIECE / metricNames(runs).size));
    if (byId.size > 0) yield wanted.flatMap((id) => byId.get(id) ?? []);
  }
}

/** With no `limit`, every matching run. A mistake in the options is thrown before any text is given. */
export async function exportRuns(
  index: RunIndex,
  options: ExportOptions,
): Promise<Pick<RunList, "problems"> & { text: AsyncGenerator<string> }> {
  const { ids, fields, ...rest } = await index.ask("export", options);
  const pieces = runsInPieces(index, ids);
  const text = options.format === "csv" && fields ? csv(fields, pieces) : json(rest, fields, pieces);
  return { problems: rest.problems, text };
}
