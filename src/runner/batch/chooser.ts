// What decides a batch's runs, apart from what executes them.

import type { PlannedRun } from "../../runs/batch/record";
import type { MetricEvent } from "../../runs/events/vocabulary";
import type { RunRecord } from "../../runs/run/record";

/** One that adds runs as it goes puts them in the batch's plan, with `extendBatch`, before it gives them out. */
export interface Chooser {
  /** Whether no run will be given any more. Runs that were given may still be going on. */
  isOver(): boolean;
  /** Asked when a run could start at once. Undefined if it takes more news to choose. */
  next(): PlannedRun | undefined | Promise<PlannedRun | undefined>;
  /** That run was asked to stop. It must not be given out afterwards. */
  hearCancelled(id: string): void;
  /** Gives a reason if the run is to be stopped. */
  hearMetric?(run: PlannedRun, metric: MetricEvent): string | undefined;
  hearResult?(record: RunRecord): void;
}

/** Gives the runs in their order, those that are appended to `runs` included. */
export class PlannedOrder implements Chooser {
  private readonly cancelled = new Set<string>();
  private given = 0;

  constructor(private readonly runs: readonly PlannedRun[]) {}

  isOver(): boolean {
    return this.upcoming() === undefined;
  }

  next(): PlannedRun | undefined {
    const run = this.upcoming();
    if (run) this.given++;
    return run;
  }

  hearCancelled(id: string): void {
    this.cancelled.add(id);
  }

  private upcoming(): PlannedRun | undefined {
    while (this.cancelled.has(this.runs[this.given]?.id ?? "")) this.given++;
    return this.runs[this.given];
  }
}
