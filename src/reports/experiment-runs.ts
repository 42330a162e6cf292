// An experiment's runs: those recorded under its id by its project, or by none.

import type { Experiment } from "../catalog/experiments/experiment";
import { readWorkload } from "../catalog/workload/workload";
import { fieldKey } from "../query/filter/fields";
import { parseFilter } from "../query/filter/parse";
import type { Scope } from "../query/filter/sql";
import { type ExperimentSummary, summarizeExperiments } from "../query/index/experiments";
import { listed, type Patience, type RunIndex } from "../query/index/run-index";
import type { Run, RunList } from "../query/run/run";
import { readSeries, type Series, type SeriesQuery } from "../query/series/series";
import type { Home } from "../runs/home";
import type { Goal } from "../runs/run/record";
import { TrialbookError } from "../system/errors";
import { cacheDir, type Env } from "../system/places";
import { formatPairs, fullValue, plural, shortId } from "../text/format";

export interface Outcome extends Pick<ExperimentSummary, "total" | "states"> {
  last_run: Pick<Run, "id" | "started_at">;
  /** `basis` says what the value is of. */
  result: { metric: string; goal: Goal | null; value: number; basis: string } | null;
}

export interface RunStore {
  index: RunIndex;
  home: Home;
  env: Env;
}

const scopeOf = ({ id, project }: Experiment): Scope => ({ experiment: id, projectOrNone: project.name });

/** The same runs, as a filter for the run table. */
export function runsFilter({ id, project }: Experiment): string {
  return `experiment = ${JSON.stringify(id)} and project in (${JSON.stringify(project.name)}, null)`;
}

/** While workload.yaml cannot be read, the results that its runs recorded serve. */
function declaredResults({ dir }: Experiment): Record<string, Goal> | undefined {
  try {
    return readWorkload(dir)?.results;
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

/** With no declared result, nothing says which run is best, so the last one's first number is shown. */
function resultOf({ headline, last_run }: ExperimentSummary): Outcome["result"] {
  if (headline) {
    const { metric, goal, mean, n, params } = headline;
    const settings = formatPairs(params, fullValue);
    const basis = `Mean of ${plural(n, "seed")} in the best condition${settings && `: ${settings}`}`;
    return { metric, goal, value: mean, basis };
  }
  if (last_run.state !== "completed" || Object.keys(last_run.results).length > 0) return null;
  const [metric, value] = Object.entries(last_run.metrics).find(([, last]) => typeof last === "number") ?? [];
  const basis = `From the last run, ${shortId(last_run.id)}`;
  return metric === undefined ? null : { metric, goal: null, value: Number(value), basis };
}

export class ExperimentRuns {
  constructor(
    readonly store: RunStore,
    private readonly patience: Patience = {},
  ) {}

  /** By id. An experiment with no runs is absent. */
  outcomes(experiments: Experiment[]): Promise<Map<string, Outcome>> {
    return this.store.index.read(({ db, vocabulary }) => {
      const outcomes = new Map<string, Outcome>();
      for (const experiment of experiments) {
        const options = { ...scopeOf(experiment), resultsOf: () => declaredResults(experiment) };
        for (const [id, summary] of summarizeExperiments(db, vocabulary, options)) {
          const { total, states, last_run } = summary;
          const last = { id: last_run.id, started_at: last_run.started_at };
          outcomes.set(id, { total, states, last_run: last, result: resultOf(summary) });
        }
      }
      return outcomes;
    }, this.patience);
  }

  async hasCompleted(experiment: Experiment): Promise<boolean> {
    const options = { ...scopeOf(experiment), ...this.patience, states: ["completed"], limit: 1 };
    return (await this.store.index.list(options)).total > 0;
  }

  async latest(experiment: Experiment, limit: number): Promise<Run[]> {
    return (await this.store.index.list({ ...scopeOf(experiment), ...this.patience, limit })).runs;
  }

  /** The latest that have `metric` and pass `where`. Until one has it, names that `where` uses need not exist. */
  reporting(experiment: Experiment, metric: string, limit: number, where?: string): Promise<Omit<RunList, "problems">> {
    const field = { kind: "metrics", name: metric, stat: "last" } as const;
    const has = `${fieldKey(field)} != null`;
    const narrowed = where && parseFilter(where) ? `(${where}) and ${has}` : undefined;
    return this.store.index.read((snapshot) => {
      if (snapshot.vocabulary.numberOf(field) === 0) return { total: 0, runs: [] };
      const all = listed(snapshot, { ...scopeOf(experiment), where: has, limit });
      return narrowed && all.total > 0 ? listed(snapshot, { ...scopeOf(experiment), where: narrowed, limit }) : all;
    }, this.patience);
  }

  series(run: Run, query: SeriesQuery): Promise<Series> {
    return readSeries(this.store.home.runDir(run), query, cacheDir(this.store.env));
  }
}
