// Samples of a space of params with their values, as the pictures of a tuning or of a wide sweep show them.

import { MAX_AXES } from "../../catalog/workload/space";
import type { BatchRecord } from "../../runs/batch/record";
import { decisionsOf, lastOfType, lineupOf } from "../../runs/batch/steering";
import { curvesIn, type ModelDecision, type TuningSteering, tuningOf } from "../../runs/batch/tuning";
import { findBatch } from "../../runs/find";
import { type Goal, medianOf } from "../../stats/summary";
import { type Point, pointOf, type SpaceAxis } from "../../stats/tuning/axes";
import { type Explored, evidenceOf } from "../../stats/tuning/evidence";
import { importanceOf } from "../../stats/tuning/importance";
import type { ModelShape } from "../../stats/tuning/model";
import { Cache } from "../../system/cache";
import { type Json, stringifyJson } from "../../system/formats/json";
import { formatPairs, fullValue } from "../../text/format";
import type { CompareContext, CompareView, Comparison } from "../compare/comparison";
import { FEWEST_SCATTERED, heatMapAxes } from "../compare/heat-map";
import { summaryValue } from "../compare/samples";
import { countedValue } from "../counted";
import { exploredAt, lossOf, measureIn, tunedIn } from "./explored";

export interface Spot {
  point: Point;
  condition: string;
  label: string;
  fate: "whole" | "stopped" | "failed";
  /** Null unless it is whole. */
  value: number | null;
}

export interface Landscape {
  metric: string;
  goal: Goal;
  /** What a spot is. */
  unit: "run" | "condition";
  axes: SpaceAxis[];
  /** In the order in which they ran. */
  spots: Spot[];
  /** For each axis, its share of the metric's variation. Null if the results do not show that. */
  importance: number[] | null;
}

/** A page that is left open asks again and again. */
const importances = new Cache<{ shares: number[] | null }>(() => 0);

function sharesOf(axes: SpaceAxis[], runs: Explored[], shape?: ModelShape): number[] | null {
  const { results } = evidenceOf(runs);
  const key = String(Bun.hash(JSON.stringify([axes.map((axis) => stringifyJson(axis as Json)), results, shape])));
  return (importances.get(key) ?? importances.set(key, { shares: importanceOf(axes, results, shape) ?? null })).shares;
}

/** The exploring runs, and those from before that it learned from. Undefined until one has reported the metric. */
export async function tuningLandscape(
  { index }: Pick<CompareContext, "index">,
  batch: BatchRecord,
  { axes, known, earlier = [] }: TuningSteering,
): Promise<Landscape | undefined> {
  const { home } = index.reader;
  const decisions = decisionsOf(home, batch);
  const [measure, curves] = [measureIn(decisions), curvesIn(decisions)];
  if (!measure) return undefined;
  const parts = [...earlier, batch.id];
  const fresh = lineupOf(home, batch)?.fresh_from ?? Number.POSITIVE_INFINITY;
  const own = (await Promise.all(parts.map((id) => index.all({ batch: id })))).flat();
  const before = known.length > 0 ? await index.all({ conditions: known }) : [];
  const runs = [
    ...before.filter(({ id }) => id < (parts[0] as string)),
    ...own.filter(({ seed }) => Number(seed) < fresh),
  ];
  const [explored, spots]: [Explored[], Spot[]] = [[], []];
  for (const run of runs.sort((a, b) => (a.id < b.id ? -1 : 1))) {
    const [{ state, condition }, tuned] = [run, tunedIn(axes, run.params)];
    const value = state === "completed" ? countedValue(summaryValue(run, measure)) : null;
    const point = pointOf(axes, tuned);
    const outcome = { state, value, curve: curves.get(run.id), crashed: run.signal !== undefined };
    const one = point && exploredAt(point, outcome, measure.goal);
    if (!one || one.fate === "pending") continue;
    explored.push(one);
    spots.push({ point: one.point, condition, label: formatPairs(tuned, fullValue), fate: one.fate, value });
  }
  const importance = sharesOf(axes, explored, lastOfType<ModelDecision>(decisions, "model")?.shapes.loss);
  return { metric: measure.label, goal: measure.goal, unit: "run", axes, spots, importance };
}

const MOST_CHOICES = 12;

/** Numbers that crowd at the low end of a wide range were drawn on a log scale. */
function axisOver(name: string, values: Json[]): SpaceAxis[] {
  if (values.every((value) => typeof value === "number")) {
    const sorted = values.toSorted((a, b) => a - b);
    const [low, high] = [sorted[0] as number, sorted.at(-1) as number];
    const log = low > 0 && high >= 20 * low && (medianOf(sorted) as number) < low + (high - low) / 3;
    return low < high && Number.isFinite(high - low) ? [{ name, low, high, log }] : [];
  }
  const choices = [...new Map(values.map((value) => [stringifyJson(value), value]))].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  return choices.length <= MOST_CHOICES ? [{ name, values: choices.map(([, value]) => value) }] : [];
}

/** A spot for each condition, at its mean. Undefined for a few conditions, which their table shows better. */
export function landscapeOf({ conditions, varying, metric, goal }: Comparison): Landscape | undefined {
  const rows = conditions
    .filter(({ mean, lost_seeds }) => mean !== null || lost_seeds.length > 0)
    .sort((a, b) => ((a.runs[0] ?? "~") < (b.runs[0] ?? "~") ? -1 : 1));
  if (rows.filter(({ mean }) => mean !== null).length < FEWEST_SCATTERED) return undefined;
  const axes = varying
    .flatMap((name) =>
      axisOver(
        name,
        rows.map(({ settings }) => settings[name] ?? null),
      ),
    )
    .slice(0, MAX_AXES);
  if (axes.length === 0) return undefined;
  const spots = rows.map(({ settings, condition, label, mean }): Spot => {
    const point = pointOf(axes, Object.fromEntries(axes.map(({ name }) => [name, settings[name] ?? null]))) as Point;
    return { point, condition, label, fate: mean === null ? "failed" : "whole", value: mean };
  });
  const explored = spots.flatMap(({ point, value }) =>
    value === null ? [] : { point, fate: "whole" as const, loss: lossOf(value, goal) },
  );
  return { metric, goal, unit: "condition", axes, spots, importance: sharesOf(axes, explored) };
}

/** For the page of a comparison: what its tuning explored, or else its conditions, unless a heat map shows them all. */
export async function landscapeBeside(
  context: Pick<CompareContext, "index">,
  { batch: id, x, y }: CompareView,
  comparison: Comparison,
): Promise<Landscape | undefined> {
  const batch = id ? findBatch(context.index.reader.home, id) : undefined;
  const steering = batch && tuningOf(batch);
  if (steering) return tuningLandscape(context, batch, steering);
  return comparison.varying.length === 2 && heatMapAxes(comparison, x, y) ? undefined : landscapeOf(comparison);
}
