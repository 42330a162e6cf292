// Which seeds a condition has had, so that new replicates are new samples.
import { liveBatches } from "../runs/batches";
import { runsOfCondition } from "../runs/find";
import type { Home } from "../runs/home";
import { readRunRecord } from "../runs/record";
import { TrialbookError } from "../system/errors";

/** The seeds of our own runs of these conditions, queued ones included. ADB's random seeds do not count. */
export function usedSeeds(home: Home, conditions: ReadonlySet<string>, exceptBatch?: string): Set<number> {
  // Batches first: a run that starts meanwhile is then seen twice, and not missed.
  const planned = liveBatches(home).flatMap((batch) => (batch.id === exceptBatch ? [] : batch.runs));
  const seeds = new Set(planned.filter((run) => conditions.has(run.condition)).map((run) => run.seed));
  for (const run of [...conditions].flatMap((condition) => runsOfCondition(home, condition))) {
    try {
      const { batch, seed } = readRunRecord(home.runDir(run));
      if (batch && typeof seed === "number") seeds.add(seed);
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
    }
  }
  return seeds;
}

export function nextSeed(home: Home, conditions: ReadonlySet<string>): number {
  return (
    usedSeeds(home, conditions)
      .values()
      .reduce((highest, seed) => Math.max(highest, seed), 0) + 1
  );
}
