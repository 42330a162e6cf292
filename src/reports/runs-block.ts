// The `runs` block: one metric of an experiment's latest runs, a line for each.
import type { Experiment } from "../catalog/experiments/experiment";
import type { IndexedRun, Run } from "../query/run/run";
import type { ChartSeries } from "../query/series/chart";
import { namesOf } from "../query/workspace/names";
import { toTrialbookError } from "../system/errors";
import { shortId } from "../text/format";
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

/** Each run by what sets it apart: its params, code and seed, or failing those its id. Only a completed one has no state. */
function labelsOf(runs: IndexedRun[]): string[] {
  const names = namesOf(runs.map(({ experiment, source, params }) => ({ experiment, source, params })));
  const seedsDiffer = new Set(runs.map(({ seed }) => seed)).size > 1;
  const labels = runs.map(({ seed }, at) => {
    const pairs = (names[at] ?? []).flatMap(({ name, shown }) => (name ? `${name}=${shown}` : []));
    return [...pairs, ...(seedsDiffer && seed !== null ? [`seed=${seed}`] : [])].join(" ");
  });
  return runs.map(({ id, state }, at) => {
    const label = labels[at] as string;
    const isOwn = label !== "" && labels.indexOf(label) === labels.lastIndexOf(label);
    return [label, !isOwn && shortId(id), state !== "completed" && `(${state})`].filter(Boolean).join(" ");
  });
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
