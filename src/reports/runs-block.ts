// The `runs` block: one metric of an experiment's latest runs, a line for each.
import type { Experiment } from "../catalog/experiments/experiment";
import type { Run } from "../query/run/run";
import type { ChartSeries } from "../query/series/chart";
import { toTrialbookError } from "../system/errors";
import { type JsonObject, stringifyJson } from "../system/formats/json";
import { formatPairs, fullValue, shortId } from "../text/format";
import type { RunsDeclaration } from "./declaration";
import type { ExperimentRuns } from "./experiment-runs";
import { MOST_CHART_ROWS } from "./thinning";

export interface RunsBlock {
  type: "runs";
  title: string;
  metric: string;
  /** How many runs match, of which the latest are drawn. */
  total: number;
  series: ChartSeries[];
}

/** Each run by what sets it apart from the others: its params and seed, or failing those its id. */
function labelsOf(runs: Run[]): string[] {
  const settings = runs.map(({ params, seed }): JsonObject => ({ ...params, seed }));
  const varies = (name: string): boolean => new Set(settings.map((one) => stringifyJson(one[name] ?? null))).size > 1;
  const labels = settings.map((one) =>
    formatPairs(Object.fromEntries(Object.entries(one).filter(([name]) => varies(name))), fullValue),
  );
  return labels.map((label, at) =>
    label && labels.indexOf(label) === labels.lastIndexOf(label)
      ? label
      : `${label} ${shortId(runs[at]?.id ?? "")}`.trim(),
  );
}

/** A metric whose values are text has no points. */
async function pointsOf(runs: ExperimentRuns, run: Run, name: string): Promise<Pick<ChartSeries, "x" | "y">> {
  try {
    const { x, y } = await runs.series(run, { name, points: MOST_CHART_ROWS });
    return { x, y: y.map((value) => (Number.isFinite(value) ? value : String(value))) };
  } catch (error) {
    if (toTrialbookError(error).code === "not_found") return {};
    throw error;
  }
}

export async function readRunsBlock(
  runs: ExperimentRuns,
  experiment: Experiment,
  block: RunsDeclaration,
): Promise<RunsBlock> {
  const { title, metric, where, limit } = block;
  const found = await runs.reporting(experiment, metric, limit, where);
  const drawn = found.runs.toReversed();
  const labels = labelsOf(drawn);
  const lines = await Promise.all(drawn.map((run) => pointsOf(runs, run, metric)));
  const series = lines.map((points, at) => ({ label: labels[at] as string, ...points })).filter(({ x }) => x?.length);
  return { type: "runs", title: title ?? metric, metric, total: found.total, series };
}
