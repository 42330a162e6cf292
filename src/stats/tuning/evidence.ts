// What a tuning's runs so far tell its model.
import { Matrix, solve } from "ml-matrix";
import { medianOf } from "../summary";
import type { Point } from "./axes";
import type { RungCurve } from "./halving";
import type { Observation } from "./model";

/** `failed` is a run that crashed, or gave no finite value. */
export type Explored = { point: Point } & (
  | { fate: "whole"; loss: number; curve?: RungCurve }
  | { fate: "stopped"; curve: RungCurve }
  | { fate: "failed" | "pending" }
);

export interface SpaceEvidence {
  results: Observation[];
  failed: Point[];
  pending: Point[];
}

/** Of a guess at a stopped run's end, in the variance of one whole run. */
const GUESS_DOUBT = 2;

/** The ridge that holds slopes back while whole runs are few. */
const RESTRAINT = 0.25;

/**
 * What a run at a point gains after this rung, going by whole runs. It is linear in the point, since some params, such
 * as a low learning rate, make a slow start that says nothing of the end.
 */
function gainAfter(runs: readonly Explored[], rung: number): (point: Point) => number {
  const seen = runs.flatMap((run) => {
    const then = run.fate === "whole" ? run.curve?.rungs[rung] : undefined;
    return run.fate === "whole" && then != null ? { point: run.point, gain: run.loss - then } : [];
  });
  const usual = medianOf(seen.map(({ gain }) => gain)) ?? 0;
  // One run that diverged late must not set the slopes.
  const reach = 4 * (medianOf(seen.map(({ gain }) => Math.abs(gain - usual))) ?? 0);
  if (!(reach > 0 && Number.isFinite(reach))) return () => usual;
  const gains = Matrix.columnVector(seen.map(({ gain }) => Math.max(-reach, Math.min(reach, gain - usual))));
  const points = new Matrix(seen.map(({ point }) => point));
  const centre = points.mean("column");
  const across = points.subRowVector(centre).transpose();
  const moments = across.mmul(points).add(Matrix.eye(centre.length, centre.length, RESTRAINT));
  const slopes = solve(moments, across.mmul(gains)).getColumn(0);
  const level = usual + gains.mean();
  return (point) => slopes.reduce((sum, slope, at) => sum + slope * (Number(point[at]) - Number(centre[at])), level);
}

/** A run that was stopped early counts with the end that it would likely have come to. */
export function evidenceOf(runs: readonly Explored[]): SpaceEvidence {
  const known: SpaceEvidence = { results: [], failed: [], pending: [] };
  const gains = new Map<number, (point: Point) => number>();
  for (const run of runs) {
    const { point } = run;
    if (run.fate === "whole") known.results.push({ point, loss: run.loss });
    else if (run.fate !== "stopped") known[run.fate].push(point);
    else {
      const last = run.curve.rungs.at(-1);
      const gain = gains.getOrInsertComputed(run.curve.rungs.length - 1, (rung) => gainAfter(runs, rung));
      if (last == null) known.failed.push(point);
      else known.results.push({ point, loss: last + gain(point), doubt: GUESS_DOUBT });
    }
  }
  return known;
}
