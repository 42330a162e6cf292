// A page of runs as rows and columns.
import type { Goal } from "../../stats/summary";
import type { Damage } from "../../system/errors";
import type { Json } from "../../system/formats/json";
import { BUILT_IN, type Field, fieldKey, parseField } from "../filter/fields";
import { sortKeys } from "../filter/sql";
import type { ListOptions, Snapshot } from "../index/snapshot";
import { listed } from "../index/snapshot";
import type { IndexedRun } from "../run/run";
import { chosenFields, defaultFields, fieldValue, goalOf } from "./columns";

export interface Column {
  key: string;
  field: Field;
  numeric: boolean;
  /** For a declared result. */
  goal?: Goal;
  /** Set on the column that the rows are ordered by first. */
  sorted?: "ascending" | "descending";
}

export interface RunTable {
  total: number;
  columns: Column[];
  rows: { id: string; cells: (Json | undefined)[] }[];
  problems: Damage[];
}

export interface TableOptions extends ListOptions {
  /** Names separated by commas. By default, see `defaultFields`. */
  columns?: string;
}

/** How a field's column looks over these runs. */
export function columnOf(field: Field, runs: IndexedRun[], sort = ""): Column {
  const [first = { text: "started_at", descending: true }] = sortKeys(sort);
  const isText = (value: Json | undefined): boolean => value != null && !/^-?\d|^NaN$|Infinity$/.test(String(value));
  const key = fieldKey(field);
  const isFirst = key === fieldKey(parseField(first.text) as Field);
  return {
    key,
    field,
    numeric:
      field.kind === "run" ? BUILT_IN[field.name] === "number" : !runs.some((run) => isText(fieldValue(run, field))),
    goal: goalOf(field, runs),
    sorted: isFirst ? (first.descending ? "descending" : "ascending") : undefined,
  };
}

export function runTable(snapshot: Snapshot, options: TableOptions): RunTable {
  const { total, runs, problems } = listed(snapshot, options);
  const fields = options.columns ? chosenFields(snapshot, options.columns) : defaultFields(runs, options);
  const shown = fields.filter((field) => fieldKey(field) !== "id");
  const rows = runs.map((run) => ({ id: run.id, cells: shown.map((field) => fieldValue(run, field)) }));
  return { total, columns: shown.map((field) => columnOf(field, runs, options.sort)), rows, problems };
}

/** The keys of every column that can be chosen, by group. A metric has one for each of last, min and max. */
export interface ColumnChoices {
  run: string[];
  params: { name: string; key: string }[];
  metrics: { name: string; keys: string[] }[];
}

export function columnChoices({ vocabulary }: Snapshot): ColumnChoices {
  const { params, logged_params, metrics } = vocabulary.names();
  const stats = ["last", "min", "max"] as const;
  return {
    run: Object.keys(BUILT_IN).filter((name) => name !== "id"),
    params: [
      ...params.map((name) => ({ name, key: fieldKey({ kind: "params", name }) })),
      ...logged_params.map((name) => ({
        name: `${name} (logged)`,
        key: fieldKey({ kind: "logged_params", name }),
      })),
    ],
    metrics: metrics.map((name) => ({
      name,
      keys: stats.map((stat) => fieldKey({ kind: "metrics", name, stat })),
    })),
  };
}
