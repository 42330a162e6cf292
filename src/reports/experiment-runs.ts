// An experiment's runs: those recorded under its id by its project, or by none.

import type { Experiment } from "../catalog/experiments/experiment";
import { declaredResults } from "../catalog/workload/workload";
import type { Scope } from "../query/filter/sql";
import type { ExperimentSummary, Headline, HeadlineRequest } from "../query/index/experiments";
import type { IndexedRun, Run } from "../query/run/run";
import type { Patience, RunIndex } from "../query/run-index";
import { readSeries, type Series, type SeriesQuery } from "../query/series/series";
import type { Home } from "../runs/home";
import type { Goal } from "../stats/summary";
import { isNonFinite } from "../system/formats/json";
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

/** With no declared result, nothing says which run is best, so the last one's first number is shown. */
function resultOf(headline: Headline | null | undefined, last_run: Run): Outcome["result"] {
  if (headline) {
    const { metric, goal, mean, n, params, hasOtherCode } = headline;
    const settings = formatPairs(params, fullValue);
    const code = hasOtherCode ? " of the latest code that completed" : "";
    const basis = `Mean of ${plural(n, "seed")} in the best condition${code}${settings && `: ${settings}`}`;
    return { metric, goal, value: mean, basis };
  }
  if (last_run.state !== "completed" || Object.keys(last_run.results).length > 0) return null;
  const isNumber = (last: unknown): boolean => typeof last === "number" || isNonFinite(last);
  const [metric, value] = Object.entries(last_run.metrics).find(([, last]) => isNumber(last)) ?? [];
  const basis = `From the last run, ${shortId(last_run.id)}`;
  return metric === undefined ? null : { metric, goal: null, value: Number(value), basis };
}

export class ExperimentRuns {
  constructor(
    readonly store: RunStore,
    private readonly patience: Patience = {},
  ) {}

  /** By id. An experiment with no runs is absent. */
  async outcomes(experiments: Experiment[]): Promise<Map<string, Outcome>> {
    const { index } = this.store;
    const summaries = await index.ask("experiments", experiments.map(scopeOf), this.patience);
    const wanted = experiments.flatMap((experiment): HeadlineRequest[] => {
      const last = summaries.get(experiment.id)?.last_run;
      const [result] = last ? [declaredResults(experiment.dir), last.results].flatMap(Object.entries) : [];
      return result ? [{ scope: scopeOf(experiment), metric: result[0], goal: result[1] }] : [];
    });
    const found = wanted.length > 0 ? await index.ask("headlines", wanted, this.patience) : [];
    const headlines = new Map(wanted.map(({ scope }, at) => [scope.experiment, found[at]]));
    return new Map(
      Array.from(summaries, ([id, { total, states, last_run }]) => {
        const last = { id: last_run.id, started_at: last_run.started_at };
        return [id, { total, states, last_run: last, result: resultOf(headlines.get(id), last_run) }];
      }),
    );
  }

  async hasCompleted(experiment: Experiment): Promise<boolean> {
    const options = { ...scopeOf(experiment), states: ["completed"], limit: 1 };
    return (await this.store.index.list(options, this.patience)).total > 0;
  }

  async latest(experiment: Experiment, limit: number): Promise<Run[]> {
    return (await this.store.index.list({ ...scopeOf(experiment), limit }, this.patience)).runs;
  }

  /** The latest that have the metric, newest first, and how many have it. */
  reporting(
    experiment: Experiment,
    metric: string,
    limit: number,
    where?: string,
  ): Promise<{ total: number; runs: IndexedRun[] }> {
    return this.store.index.ask("reporting", { ...scopeOf(experiment), metric, limit, where }, this.patience);
  }

  series(run: Run, query: SeriesQuery): Promise<Series> {
    return readSeries(this.store.home.runDir(run), query, cacheDir(this.store.env));
  }
}
