// The values that runs can be narrowed to, or grouped by, without typing.

import { allKeys, fieldKey } from "../filter/fields";
import { Query } from "../filter/sql";
import { loadRuns, matching, select } from "../index/rows";
import type { Snapshot } from "../index/snapshot";
import { differingParams } from "../table/columns";
import { checkedFilter, type Facet, type Narrowing } from "./view";

const MOST_VALUES = 1000;
/** How many of the newest matching runs are looked at for the params that differ. */
const SAMPLE = 200;

const SOURCES: Record<Facet, [value: string, join: string]> = {
  experiment: ["r.experiment", ""],
  state: ["r.state", ""],
  tag: [
    "tag.atom",
    ", (SELECT n AS owner, atom FROM runs, json_each(tags) WHERE tags IS NOT NULL) tag ON tag.owner = r.n",
  ],
};

export interface MenuValue {
  value: string;
  /** How many runs it would show. */
  runs?: number;
}

/** Each value among the runs that the rest of the view matches, and those already chosen. The latest used is first. */
export function facetsOf(snapshot: Snapshot, { facet, ...narrowing }: Narrowing & { facet: Facet }): MenuValue[] {
  const query = new Query(snapshot.vocabulary, {
    where: checkedFilter(snapshot, { ...narrowing, [facet]: undefined }),
  });
  const [value, join] = SOURCES[facet];
  const sql = `SELECT ${value}, count(*) FROM runs r ${join} WHERE ${query.where}
    GROUP BY 1 ORDER BY max(r.recency) DESC LIMIT ${MOST_VALUES}`;
  const counts = new Map(select<[string, number]>(snapshot.db, sql, query));
  return [...new Set([...counts.keys(), ...(narrowing[facet] ?? [])])].map((value) => ({
    value,
    runs: counts.get(value) ?? 0,
  }));
}

/** Every field: the condition, then the params that differ among the matching runs, then the rest. */
export function groupChoices(snapshot: Snapshot, narrowing: Narrowing): MenuValue[] {
  const { db, vocabulary } = snapshot;
  const runs = loadRuns(db, matching(db, new Query(vocabulary, { where: checkedFilter(snapshot, narrowing) }), SAMPLE));
  const differing = differingParams(runs).map((name) => fieldKey({ kind: "params", name }));
  const { metrics, ...params } = vocabulary.names();
  const keys = [
    "condition",
    ...differing,
    "experiment",
    "state",
    "tags",
    "batch",
    "seed",
    ...allKeys({ ...params, metrics: [] }),
  ];
  return [...new Set(keys)].filter((key) => key !== "id" && !key.endsWith("_at")).map((value) => ({ value }));
}
