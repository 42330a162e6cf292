// What each experiment's runs come to.

import type { RunState } from "../../runs/run/state";
import type { Goal } from "../../stats/summary";
import { meanOf } from "../../stats/summary";
import { failingAmong } from "../../stats/verdict";
import type { JsonObject } from "../../system/formats/json";
import { countedBySeed, countedSource, countedValue, lostSeeds } from "../counted";
import { fieldKey, RESULT_FIELDS, spellingsOf } from "../filter/fields";
import { parseFilter } from "../filter/parse";
import type { Scope } from "../filter/sql";
import { Query } from "../filter/sql";
import type { IndexedRun, Run } from "../run/run";
import { column } from "./database";
import { brief, loadRuns, select, sharedObject } from "./rows";
import type { ListOptions, Snapshot } from "./snapshot";
import { listed } from "./snapshot";
import type { Vocabulary } from "./vocabulary";

export interface ExperimentSummary {
  total: number;
  states: Partial<Record<RunState, number>>;
  /** The one that started last; a queued one only if none has started. */
  last_run: Run;
}

/** By experiment id, for the runs in any of the scopes. An experiment with no runs is absent. */
export function summarizeExperiments({ db, vocabulary }: Snapshot, scopes: Scope[]): Map<string, ExperimentSummary> {
  const counts = scopes.flatMap((scope) => {
    const query = new Query(vocabulary, scope);
    // Beside max(), SQLite takes a group's other columns from the row that has the maximum.
    const sql = `SELECT r.experiment, r.state, count(*), r.n, max(r.recency) AS newest FROM runs r WHERE ${query.where}
      GROUP BY r.experiment, r.state ORDER BY r.state = 'queued', newest DESC`;
    return select<[string, RunState, number, number]>(db, sql, query);
  });
  const groups = Map.groupBy(counts, ([experiment]) => experiment);
  const lastRuns = loadRuns(
    db,
    [...groups.values()].map((rows) => rows[0]?.[3] as number),
  );
  return new Map(
    lastRuns.map((last): [string, ExperimentSummary] => {
      const rows = groups.get(last.experiment) ?? [];
      const total = rows.reduce((sum, [, , count]) => sum + count, 0);
      const states = Object.fromEntries(rows.map(([, state, count]) => [state, count]));
      return [last.experiment, { total, states, last_run: brief(last) }];
    }),
  );
}

export interface HeadlineRequest {
  /** One experiment's. */
  scope: Scope;
  metric: string;
  goal: Goal;
}

/** The best condition's mean, over the runs that count. */
export interface Headline extends Omit<HeadlineRequest, "scope"> {
  mean: number;
  n: number;
  condition: string;
  params: JsonObject;
  /** Whether runs of other code are left out. */
  hasOtherCode: boolean;
}

type Row = [
  n: number,
  id: string,
  state: RunState,
  seed: string | null,
  condition: string,
  params: number,
  value: unknown,
];

/** SQL for a declared result of `runs r`. As in a comparison, a name that is reported is taken as it is. */
function resultSql(vocabulary: Vocabulary, text: string): string {
  const reported = (name: string, stat: string): string =>
    `(SELECT m.${stat} FROM metrics m WHERE m.name = ${vocabulary.numberOf({ kind: "metrics", name })} AND m.owner = r.n)`;
  const { stat, names } = spellingsOf(text);
  const others = Array.from(new Set(names), (name) => reported(name, stat));
  return `coalesce(${[reported(text, "last"), ...others, ...(RESULT_FIELDS.includes(text) ? [`r.${text}`] : [])]})`;
}

export function headlineOf({ db, vocabulary }: Snapshot, { scope, metric, goal }: HeadlineRequest): Headline | null {
  const query = new Query(vocabulary, scope);
  const sql = `SELECT r.n, r.id, r.state, r.exact_seed, r.condition, r.params, ${resultSql(vocabulary, metric)}
    FROM runs r WHERE ${query.where} ORDER BY ${query.order}`;
  // A condition has one source, so one run's body tells it for all.
  const sources = new Map<string, string | null>();
  const fromBody = (n: number, key: "source" | "rev" | "chosen_by"): string | undefined =>
    column<string | null>(db, `SELECT json ->> '${key}' FROM bodies WHERE n = ?`, n)[0] ?? undefined;
  const runs = select<Row>(db, sql, query).map(([n, id, state, seed, condition, params, value]) => {
    return {
      id,
      state,
      seed,
      condition,
      params,
      value,
      source: sources.getOrInsertComputed(condition, () => fromBody(n, "source") ?? null),
      get rev(): string | undefined {
        return fromBody(n, "rev");
      },
      get isTuned(): boolean {
        return fromBody(n, "chosen_by") === "tune";
      },
    };
  });
  const source = countedSource(runs);
  const groups = Map.groupBy(runs.filter((run) => run.source === source).reverse(), ({ condition }) => condition);
  const samples = [...groups].map(([condition, own]) => {
    const counted = [...countedBySeed(own)].filter(([, { value }]) => countedValue(value) !== null);
    const scored = counted.map(([seed]) => seed);
    const lost = lostSeeds(own, new Set(scored));
    return { condition, params: own[0]?.params as number, values: counted.map(([, { value }]) => value), scored, lost };
  });
  // A condition that keeps failing is not judged by the seeds that it survived, unless no other has a value.
  const failing = failingAmong(samples);
  const reliable = samples.filter(({ values }, at) => values.length > 0 && !failing[at]);
  const estimates = (reliable.length > 0 ? reliable : samples).flatMap(({ condition, params, values }) =>
    values.length > 0 ? { condition, mean: meanOf(values as number[]), n: values.length, params } : [],
  );
  estimates.sort((a, b) => (goal === "min" ? a.mean - b.mean : b.mean - a.mean) || b.n - a.n);
  // The best of a tuning's single runs is its luckiest.
  const best = estimates.find(({ condition, n }) => n > 1 || !groups.get(condition)?.[0]?.isTuned) ?? estimates[0];
  const hasOtherCode = runs.some((run) => run.source !== source);
  return best ? { metric, goal, ...best, params: sharedObject(db, best.params), hasOtherCode } : null;
}

/** The latest runs that have `metric` and pass `where`. Until one has it, names that `where` uses need not exist. */
export function runsReporting(
  snapshot: Snapshot,
  { metric, where, ...options }: ListOptions & { metric: string },
): { total: number; runs: IndexedRun[] } {
  const field = { kind: "metrics", name: metric, stat: "last" } as const;
  const has = `${fieldKey(field)} != null`;
  const narrowed = where && parseFilter(where) ? `(${where}) and ${has}` : undefined;
  if (snapshot.vocabulary.numberOf(field) === 0) return { total: 0, runs: [] };
  const all = listed(snapshot, { ...options, where: has });
  return narrowed && all.total > 0 ? listed(snapshot, { ...options, where: narrowed }) : all;
}
