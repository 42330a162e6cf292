// Which seeds some conditions have had, so that new replicates are new samples.
import { liveBatches } from "../runs/batches";
import { runsOfCondition } from "../runs/find";
import type { Home, RunRef } from "../runs/home";
import { readRunRecord } from "../runs/record";
import { TrialbookError } from "../system/errors";

/** Counts our own runs, queued ones included, and not ADB's random seeds. Reads each run once, however often asked. */
export class SeedHistory {
  private readonly seeds = new Map<string, number | undefined>();

  constructor(
    private readonly home: Home,
    private readonly conditions: ReadonlySet<string>,
  ) {}

  used(exceptBatch?: string): Set<number> {
    // Batches first: a run that starts meanwhile is then seen twice, and not missed.
    const planned = liveBatches(this.home).flatMap((batch) => (batch.id === exceptBatch ? [] : batch.runs));
    const queued = planned.filter((run) => this.conditions.has(run.condition)).map((run) => run.seed);
    for (const run of [...this.conditions].flatMap((condition) => runsOfCondition(this.home, condition))) {
      if (!this.seeds.has(run.id)) this.seeds.set(run.id, this.seedOf(run));
    }
    return new Set([...queued, ...this.seeds.values()].filter((seed) => seed !== undefined));
  }

  next(): number {
    return [...this.used()].reduce((highest, seed) => Math.max(highest, seed), 0) + 1;
  }

  private seedOf(run: RunRef): number | undefined {
    try {
      const { batch, seed } = readRunRecord(this.home.runDir(run));
      return batch && typeof seed === "number" ? seed : undefined;
    } catch (error) {
      if (error instanceof TrialbookError) return undefined;
      throw error;
    }
  }
}
