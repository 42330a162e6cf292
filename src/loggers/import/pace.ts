// Lets signals, progress and a server's other requests in between the steps of an import.

import { setImmediate } from "node:timers/promises";
import type { Steps } from "../log";

const SLICE_MS = 20;

export class Pace {
  private dueAt = 0;

  constructor(
    readonly signal: AbortSignal | undefined,
    private readonly onPause: () => void,
  ) {}

  /** Throws the signal's reason once it has been given. */
  async breathe(): Promise<void> {
    if (performance.now() < this.dueAt) return;
    this.onPause();
    await setImmediate();
    this.signal?.throwIfAborted();
    this.dueAt = performance.now() + SLICE_MS;
  }

  async finish<Result>(steps: Steps<Result>, onStep?: () => void): Promise<Result> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      onStep?.();
      await this.breathe();
    }
  }
}
