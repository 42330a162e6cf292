// What a tuning's runs so far tell its model.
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

/** What whole runs usually gained after this rung. */
function usualGain(runs: readonly Explored[], rung: number): number {
  const gains = runs.flatMap((run) => {
    const then = run.fate === "whole" ? run.curve?.rungs[rung] : undefined;
    return run.fate === "whole" && then != null ? run.loss - then : [];
  });
  return medianOf(gains) ?? 0;
}

/** A run that was stopped early counts with the end that it would likely have come to. */
export function evidenceOf(runs: readonly Explored[]): SpaceEvidence {
  const known: SpaceEvidence = { results: [], failed: [], pending: [] };
  const gains = new Map<number, number>();
  for (const run of runs) {
    const { point } = run;
    if (run.fate === "whole") known.results.push({ point, loss: run.loss });
    else if (run.fate !== "stopped") known[run.fate].push(point);
    else {
      const last = run.curve.rungs.at(-1);
      const gain = gains.getOrInsertComputed(run.curve.rungs.length - 1, (rung) => usualGain(runs, rung));
      if (last == null) known.failed.push(point);
      else known.results.push({ point, loss: last + gain, doubt: GUESS_DOUBT });
    }
  }
  return known;
}
