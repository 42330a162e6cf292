// Which runs and columns an export has.

import type { BuiltIn, Field } from "../filter/fields";
import { BUILT_IN, flatParams } from "../filter/fields";
import { Query } from "../filter/sql";
import { column } from "../index/database";
import { countMatching, matching, sharedObject } from "../index/rows";
import type { ListOptions, Snapshot } from "../index/snapshot";
import type { RunList } from "../run/run";
import { chosenFields } from "./columns";

export interface ExportOptions extends ListOptions {
  format: "csv" | "json";
  /** Names separated by commas. By default, all that the runs have. */
  columns?: string;
}

export interface ExportPlan extends Omit<RunList, "runs"> {
  ids: string[];
  /** Undefined for JSON of whole runs. */
  fields: Field[] | undefined;
}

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

export function planExport(snapshot: Snapshot, options: ExportOptions): ExportPlan {
  const { db, vocabulary } = snapshot;
  const query = new Query(vocabulary, options);
  const numbers = `[${matching(db, query, options.limit, options.offset)}]`;
  const fields = (): Field[] =>
    options.columns ? chosenFields(snapshot, options.columns) : everyField(snapshot, numbers);
  return {
    ids: column<string>(db, "SELECT r.id FROM json_each(?) CROSS JOIN runs r ON r.n = value", numbers),
    fields: options.format === "csv" || options.columns ? fields() : undefined,
    total: countMatching(db, query),
    problems: snapshot.problems(),
  };
}
