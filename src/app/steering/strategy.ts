// What chooses the runs of a growing batch. It must be able to go on from the disk alone: a resume, and each wave on
// Slurm, makes it anew.
import type { PlannedRun, Slot } from "../../runs/batch/record";
import type { BatchEnding } from "../../runs/batch/steering";
import type { MetricEvent } from "../../runs/events/vocabulary";

/** On Slurm without `--jobs`, for a strategy that does not size its own waves. */
export const USUAL_WAVE = 8;

export interface NextRuns {
  /** Their conditions must be stored already. None, to wait for the runs in progress. */
  slots: Pick<Slot, "condition" | "seed" | "replicate">[];
  /** Why the batch is over. It holds only if there is no slot and no run is pending; otherwise it is asked again. */
  ending?: BatchEnding;
}

export interface Strategy {
  /** At most `room` runs to start now. `room` is 0 once `max_runs` is used up. */
  choose(room: number): NextRuns | Promise<NextRuns>;
  /** On Slurm: the runs to queue together, all of which end before it is asked again. By default, `--jobs` of them. */
  chooseWave?(room: number): NextRuns | Promise<NextRuns>;
  /** Gives a reason if the run is to be stopped. On Slurm, each task has a strategy of its own for this. */
  hearMetric?(run: PlannedRun, metric: MetricEvent): string | undefined;
}
