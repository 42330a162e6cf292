// What a tuning keeps in its batch: its space and limits, and its own kinds of decision.
import type { SpaceAxis } from "../../stats/tuning/axes";
import type { EndedCurve } from "../../stats/tuning/halving";
import type { Shapes } from "../../stats/tuning/propose";
import type { JsonObject } from "../../system/formats/json";
import type { BatchDecision, Steering } from "./steering";

export interface TuningSteering extends Steering {
  kind: "tune";
  axes: SpaceAxis[];
  /** The values that every run gets. */
  set: JsonObject;
  sampler: "gp" | "random";
  /** Of the sampler. */
  seed: number;
  /** Each exploring run has a seed of its own, from this one on. */
  first_seed: number;
  max_runs: number;
  budget_s?: number;
  stop_early?: boolean;
  /** The condition that has the tuned params at their defaults. Absent if one of them has none. */
  defaults?: string;
  /** The conditions in the space that had runs before it began. */
  known: string[];
}

export function tuningOf({ steering }: { steering?: Steering }): TuningSteering | undefined {
  return steering?.kind === "tune" ? (steering as TuningSteering) : undefined;
}

/** The models as they were fitted for proposal `index`. The next fit starts from them. */
export interface ModelDecision extends BatchDecision {
  type: "model";
  index: number;
  shapes: Shapes;
}

/** With `stop_early`: what halving needs of a run that has ended, so that nobody reads its events again. */
export interface CurveDecision extends BatchDecision, EndedCurve {
  type: "curve";
  run: string;
}

/** By run, oldest first. */
export function curvesIn(decisions: readonly BatchDecision[]): Map<string, EndedCurve> {
  const curves = decisions.filter((decision): decision is CurveDecision => decision.type === "curve");
  return new Map(curves.map((curve) => [curve.run, curve]));
}
