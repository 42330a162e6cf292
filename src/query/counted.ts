// Which runs count: the one rule behind verdicts, headlines and reports.
import { isLive } from "../runs/run/state";
import type { IndexedRun } from "./run/run";

export type Countable = Pick<IndexedRun, "id" | "state" | "source" | "rev"> & { seed: IndexedRun["seed"] | string };

/** A run that recorded no seed pairs with no other. */
export const seedKey = (run: Countable): string => String(run.seed ?? run.id);

/**
 * Of one experiment's runs, newest first: the source that last completed one, or else the newest.
 * A run of an earlier git revision does not make its code the current one.
 */
export function countedSource(runs: readonly Countable[]): string | null {
  const completed = runs.filter(({ state }) => state === "completed");
  return (completed.find(({ rev }) => !rev) ?? completed[0] ?? runs[0])?.source ?? null;
}

/** Of one condition's runs, oldest first: by seed, its newest completed run. */
export function countedBySeed<Counted extends Countable>(runs: readonly Counted[]): Map<string, Counted> {
  return new Map(runs.filter(({ state }) => state === "completed").map((run) => [seedKey(run), run]));
}

/** Of one condition's runs: the seeds that are not `kept`, and have no run still to end. A pruned run is no loss. */
export function lostSeeds(runs: readonly Countable[], kept: { has(seed: string): boolean }): string[] {
  const others = runs.filter((run) => run.state !== "pruned" && !kept.has(seedKey(run)));
  const retrying = new Set(others.filter(({ state }) => isLive(state)).map(seedKey));
  return [...new Set(others.map(seedKey)).difference(retrying)];
}

/** Only a finite value is part of a sample. */
export function countedValue(value: unknown): number | null {
  return Number.isFinite(value) ? (value as number) : null;
}
