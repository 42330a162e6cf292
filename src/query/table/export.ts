// Any number of runs as CSV or JSON, a piece at a time.
import { isNonFinite, type Json, stringifyJson } from "../../system/formats/json";
import { BUILT_IN, type BuiltIn, type Field, flatParams } from "../filter/fields";
import { Query } from "../filter/sql";
import { column } from "../index/database";
import { brief, countMatching, matching, sharedObject } from "../index/rows";
import type { ListOptions, RunIndex, Snapshot } from "../index/run-index";
import type { IndexedRun, RunList } from "../run/run";
import { chosenFields, fieldValue } from "./columns";

export interface ExportOptions extends ListOptions {
  format: "csv" | "json";
  /** For CSV: names separated by commas. By default, all that the runs have. */
  columns?: string;
}

const RUNS_IN_A_PIECE = 500;
const AMONG = "n IN (SELECT value FROM json_each(?))";

function everyField({ db }: Snapshot, numbers: string): Field[] {
  const sets = column<number>(db, `SELECT DISTINCT params FROM runs WHERE ${AMONG}`, numbers);
  const params = new Set(sets.flatMap((n) => [...flatParams(sharedObject(db, n)).keys()]));
  const namesIn = (list: "metric_names" | "logged_names"): string[] => {
    const used = `SELECT value FROM (SELECT DISTINCT ${list} FROM bodies WHERE ${AMONG}), json_each(${list})`;
    return column<string>(db, `SELECT name FROM names WHERE n IN (${used}) ORDER BY name`, numbers);
  };
  return [
    ...Object.keys(BUILT_IN).map((name): Field => ({ kind: "run", name: name as BuiltIn })),
    ...[...params].sort().map((name): Field => ({ kind: "params", name })),
    ...namesIn("logged_names").map((name): Field => ({ kind: "logged_params", name })),
    ...namesIn("metric_names").map((name): Field => ({ kind: "metrics", name, stat: "last" })),
  ];
}

function heading(field: Field): string {
  const path = field.kind === "run" ? field.name : `${field.kind}.${field.name}`;
  return field.kind === "metrics" && field.stat !== "last" ? `${field.stat}(${path})` : path;
}

function cell(run: IndexedRun, field: Field): Json {
  const value = fieldValue(run, field);
  if (value === undefined) return "";
  if (field.kind === "run" && field.name === "tags") return run.tags.join(",");
  if (field.kind === "metrics" && isNonFinite(value)) return Number(value);
  return typeof value === "object" ? stringifyJson(value) : value;
}

async function* csv(fields: Field[], pieces: AsyncIterable<IndexedRun[]>): AsyncGenerator<string> {
  const { csvLines } = await import("../../system/formats/csv");
  yield csvLines([fields.map(heading)]);
  for await (const runs of pieces) yield csvLines(runs.map((run) => fields.map((field) => cell(run, field))));
}

async function* json(rest: Omit<RunList, "runs">, pieces: AsyncIterable<IndexedRun[]>): AsyncGenerator<string> {
  yield `{"total":${rest.total},"runs":[`;
  let comma = "";
  for await (const runs of pieces) {
    yield comma + stringifyJson(runs.map(brief)).slice(1, -1);
    comma = ",";
  }
  yield `],"problems":${stringifyJson(rest.problems)}}\n`;
}

/** With no `limit`, every matching run. A mistake in the options is thrown before any text is given. */
export async function exportRuns(
  index: RunIndex,
  options: ExportOptions,
): Promise<Pick<RunList, "problems"> & { text: AsyncGenerator<string> }> {
  const { ids, fields, ...rest } = await index.read((snapshot) => {
    const { db, vocabulary } = snapshot;
    const query = new Query(vocabulary, options);
    const numbers = `[${matching(db, query, options.limit, options.offset)}]`;
    return {
      ids: column<string>(db, "SELECT r.id FROM json_each(?) CROSS JOIN runs r ON r.n = value", numbers),
      fields:
        options.format === "csv" &&
        (options.columns ? chosenFields(snapshot, options.columns) : everyField(snapshot, numbers)),
      total: countMatching(db, query),
      problems: snapshot.problems(),
    };
  });
  async function* pieces(): AsyncGenerator<IndexedRun[]> {
    for (let start = 0; start < ids.length; start += RUNS_IN_A_PIECE) {
      const wanted = ids.slice(start, start + RUNS_IN_A_PIECE);
      const byId = new Map((await index.all({ ids: wanted })).map((run) => [run.id, run]));
      if (byId.size > 0) yield wanted.flatMap((id) => byId.get(id) ?? []);
    }
  }
  return { problems: rest.problems, text: fields ? csv(fields, pieces()) : json(rest, pieces()) };
}
