// The best conditions' metrics over their steps: the mean of the replicates, inside its 95% interval.
import { summarize } from "../../stats/summary";
import type { IndexedRun } from "../run/run";
import { metricsWhere, statsOf } from "../run/stats";
import type { ChartSeries } from "../series/chart";
import type { CompareContext, ComparedCondition, Comparison } from "./comparison";
import { seriesOf, valuesAt } from "./steps";

export interface Curves {
  charts: { metric: string; series: ChartSeries[] }[];
  /** What is drawn, and what is left out. */
  caption: string;
}

const MOST_CONDITIONS = 6;
const MOST_RUNS = 20;
const MOST_CHARTS = 4;
const POINTS = 600;

/**
 * The steps are those that thinning keeps of each run, so that no run's spike is lost. A run counts until its last
 * step, and one value that is not finite marks the step.
 */
async function meanCurve(
  context: CompareContext,
  runs: IndexedRun[],
  name: string,
): Promise<Omit<ChartSeries, "label">> {
  const steps = new Set<number>();
  for (const run of runs) {
    for (const step of (await seriesOf(context, run, name, Math.ceil(POINTS / runs.length))).x) steps.add(step);
  }
  const x = [...steps].sort((a, b) => a - b);
  const columns = x.map((): number[] => []);
  for (const run of runs) {
    const series = await seriesOf(context, run, name);
    valuesAt(series, x).forEach((value, at) => {
      if (value !== undefined && (x[at] as number) <= (series.x.at(-1) as number)) columns[at]?.push(value);
    });
  }
  const points = columns.map((values) => {
    const odd = values.find((value) => !Number.isFinite(value));
    return odd === undefined ? summarize(values) : { mean: String(odd), ci95: null };
  });
  const edge = (side: 0 | 1): (number | null)[] => points.map(({ ci95 }) => ci95?.[side] ?? null);
  return { x, y: points.map(({ mean }) => mean), lo: edge(0), hi: edge(1) };
}

/** Those with more than one step, the compared ones first. */
function curveMetrics(runs: IndexedRun[], { metrics }: Comparison): string[] {
  const numeric = metricsWhere(runs, ({ count, min }) => count > 1 && min !== null);
  const stepped = numeric.filter((name) => !name.startsWith("instance/"));
  const place = (name: string): number => {
    const at = metrics.findIndex((metric) => [name, `max(${name})`, `min(${name})`].includes(metric.name));
    return at < 0 ? metrics.length : at;
  };
  return stepped.sort((a, b) => place(a) - place(b)).slice(0, MOST_CHARTS);
}

/** A curve's colour is its condition's place in the comparison. */
export async function curvesOf(context: CompareContext, comparison: Comparison): Promise<Curves> {
  const { conditions } = comparison;
  const drawn = conditions.slice(0, MOST_CONDITIONS);
  const idsOf = (row: ComparedCondition): string[] => row.merged_runs ?? row.runs;
  const runs = await context.index.all({ ids: drawn.flatMap((row) => idsOf(row).slice(0, MOST_RUNS)) });
  const charts: Curves["charts"] = [];
  for (const metric of curveMetrics(runs, comparison)) {
    const series: ChartSeries[] = [];
    for (const [colour, row] of drawn.entries()) {
      const own = runs.filter((run) => idsOf(row).includes(run.id) && statsOf(run, metric));
      const label = `${row.label} (n = ${own.length})`;
      if (own.length > 0) series.push({ label, colour, ...(await meanCurve(context, own, metric)) });
    }
    charts.push({ metric, series });
  }
  const which =
    drawn.length < conditions.length ? ` for the best ${drawn.length} of ${conditions.length} conditions` : "";
  return { charts, caption: `The mean of the replicates at each step${which}. A band is its 95% interval.` };
}
