// The `compare` block: the verdict on an experiment's conditions, and pictures of them.
import type { Experiment } from "../catalog/experiments/experiment";
import { compare } from "../query/compare/compare";
import type { CompareView, Comparison } from "../query/compare/comparison";
import { type Curves, curvesOf } from "../query/compare/curves";
import { heatMapAxes, heatMapParams } from "../query/compare/heat-map";
import { type Landscape, landscapeOf } from "../query/tuning/landscape";
import { findBatch } from "../runs/find";
import { suggest, TrialbookError, toTrialbookError } from "../system/errors";
import type { CompareDeclaration } from "./declaration";
import type { ExperimentRuns } from "./experiment-runs";

export interface CompareBlock {
  type: "compare";
  title: string;
  view: CompareView;
  /** Absent until there are runs to compare. */
  comparison?: Comparison;
  table?: boolean;
  race?: boolean;
  axes?: [x: string, y: string];
  landscape?: Landscape;
  curves?: Curves;
}

/** A param that the runs have, but that has not been varied yet, is no mistake. */
function checkAxes(comparison: Comparison, { x, y }: CompareView): void {
  const known = [...comparison.varying, ...Object.keys(comparison.common)];
  const unknown = [x, y].find((name) => name !== undefined && !known.includes(name));
  if (unknown === undefined) return;
  throw new TrialbookError(
    "usage",
    `the heat map has no param "${unknown}"`,
    suggest(unknown, heatMapParams(comparison)),
  );
}

/** Runs may be still to come, but a batch that has an id is there already. */
function checkBatch({ store }: ExperimentRuns, { batch }: CompareView): void {
  try {
    if (batch) findBatch(store.home, batch);
  } catch (error) {
    const { code, message, hint } = toTrialbookError(error);
    throw code === "not_found" ? new TrialbookError("usage", message, hint) : error;
  }
}

export async function readCompareBlock(
  runs: ExperimentRuns,
  experiment: Experiment,
  declared: CompareDeclaration,
): Promise<CompareBlock> {
  const { type, title = "Comparison", show, ...options } = declared;
  const view = { experiment: experiment.id, ...options };
  const waiting = { type, title, view };
  if (!(await runs.hasCompleted(experiment))) return waiting;
  checkBatch(runs, view);
  const { index, env } = runs.store;
  const context = { index, env, project: experiment.project };
  const comparison = await compare(context, view).catch((error) => {
    if (toTrialbookError(error).code !== "not_found") throw error;
  });
  if (!comparison) return waiting;
  checkAxes(comparison, view);
  const axes = show.includes("heatmap") ? heatMapAxes(comparison, view.x, view.y) : undefined;
  const isWanted = show.includes("params") || (show.includes("heatmap") && !axes);
  return {
    ...waiting,
    comparison,
    table: show.includes("table"),
    race: show.includes("race"),
    axes,
    landscape: isWanted ? landscapeOf(comparison) : undefined,
    curves: show.includes("curves") ? await curvesOf(context, comparison) : undefined,
  };
}
