// Gives a runner on this machine the runs of a growing batch, one at a time.
import { type Chooser, PlannedOrder } from "../../runner/batch/chooser";
import type { BatchRecord, PlannedRun } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";
import { Helm } from "./helm";

class SteeredChooser implements Chooser {
  readonly hearMetric: Chooser["hearMetric"];
  /** A resumed batch starts with the runs that were cut short. */
  private readonly planned: PlannedOrder;
  private readonly given = new Set<string>();
  private turn: Promise<unknown> = Promise.resolve();
  /** The strategy chose nothing, and no run has ended since. */
  private isWaiting = false;
  private results = 0;

  constructor(private readonly helm: Helm) {
    const { batch, pending } = helm.course;
    this.planned = new PlannedOrder(batch.runs);
    for (const { id } of batch.runs) pending.add(id);
    this.hearMetric = helm.strategy.hearMetric?.bind(helm.strategy);
  }

  isOver(): boolean {
    return this.helm.isOver;
  }

  /** Lanes take turns, so that each choice knows of the one before. */
  next(): Promise<PlannedRun | undefined> {
    const chosen = this.turn.then(() => this.choose());
    this.turn = chosen;
    return chosen;
  }

  hearCancelled(id: string): void {
    this.planned.hearCancelled(id);
    if (!this.given.has(id)) this.hearResult({ run: id });
  }

  hearResult({ run }: Pick<RunRecord, "run">): void {
    this.helm.course.pending.delete(run);
    this.results++;
    this.isWaiting = false;
  }

  private async choose(): Promise<PlannedRun | undefined> {
    if (this.planned.isOver() && !this.isWaiting && !this.helm.isOver) {
      const known = this.results;
      this.isWaiting = (await this.helm.advance("run")).length === 0 && known === this.results;
    }
    const run = this.planned.next();
    if (run) this.given.add(run.id);
    return run;
  }
}

export async function steeredChooser(
  home: Home,
  batch: BatchRecord,
  notify?: (message: string) => void,
): Promise<Chooser> {
  return new SteeredChooser(await Helm.of(home, batch, notify));
}
