// What each experiment's runs come to.
import type { Database } from "bun:sqlite";
import type { Goal } from "../../runs/run/record";
import type { RunState } from "../../runs/run/state";
import type { JsonObject } from "../../system/formats/json";
import { Query, type Scope } from "../filter/sql";
import type { Run } from "../run/run";
import { brief, loadRuns, select, sharedObject } from "./rows";
import type { Vocabulary } from "./vocabulary";

/** The best condition's mean. Each seed counts once, by its newest completed run, and only if that value is finite. */
export interface Headline {
  metric: string;
  goal: Goal;
  mean: number;
  n: number;
  condition: string;
  params: JsonObject;
}

export interface ExperimentSummary {
  total: number;
  states: Partial<Record<RunState, number>>;
  /** The one that started last; a queued one only if none has started. */
  last_run: Run;
  headline: Headline | null;
}

export interface SummaryOptions extends Scope {
  /**
   * An experiment's results in the order that its workload declares them. Without it, they are taken from its last
   * run's record, which keeps them in alphabetical order.
   */
  resultsOf?(experiment: string): Record<string, Goal> | undefined;
}

function headlineOf(db: Database, vocabulary: Vocabulary, scope: Scope, metric: string, goal: Goal): Headline | null {
  const query = new Query(vocabulary, scope);
  // Beside max(), SQLite takes a group's other columns from the row that has the maximum.
  const samples = `SELECT r.n, r.condition, r.params, max(r.recency) FROM runs r
    WHERE ${query.where} AND r.state = 'completed' GROUP BY r.condition, coalesce(r.exact_seed, r.id)`;
  const sql = `SELECT avg(m.last) AS mean, count(*) AS count, s.condition, s.params FROM (${samples}) s
    CROSS JOIN metrics m ON m.name = ${vocabulary.numberOf({ kind: "metrics", name: metric })} AND m.owner = s.n
    WHERE m.last > -9e999 AND m.last < 9e999
    GROUP BY s.condition ORDER BY mean ${goal === "min" ? "ASC" : "DESC"}, count DESC, s.condition LIMIT 1`;
  const [best] = select<[number, number, string, number]>(db, sql, query);
  return best
    ? { metric, goal, mean: best[0], n: best[1], condition: best[2], params: sharedObject(db, best[3]) }
    : null;
}

export function summarizeExperiments(
  db: Database,
  vocabulary: Vocabulary,
  { resultsOf, ...scope }: SummaryOptions,
): Map<string, ExperimentSummary> {
  const query = new Query(vocabulary, scope);
  const sql = `SELECT r.experiment, r.state, count(*), r.n, max(r.recency) AS newest FROM runs r WHERE ${query.where}
    GROUP BY r.experiment, r.state ORDER BY r.state = 'queued', newest DESC`;
  const groups = Map.groupBy(select<[string, RunState, number, number]>(db, sql, query), ([experiment]) => experiment);
  const lastRuns = loadRuns(
    db,
    [...groups.values()].map((rows) => rows[0]?.[3] as number),
  );
  return new Map(
    lastRuns.map((last): [string, ExperimentSummary] => {
      const { experiment } = last;
      const rows = groups.get(experiment) ?? [];
      const result = Object.entries(resultsOf?.(experiment) ?? {})[0] ?? Object.entries(last.results)[0];
      const summary = {
        total: rows.reduce((sum, [, , count]) => sum + count, 0),
        states: Object.fromEntries(rows.map(([, state, count]) => [state, count])),
        last_run: brief(last),
        headline: result ? headlineOf(db, vocabulary, { ...scope, experiment }, ...result) : null,
      };
      return [experiment, summary];
    }),
  );
}
