// A batch in a few fields, for lists and for those who wait on it.
import type { BatchStatus } from "./status";

export interface BatchSummary extends Omit<BatchStatus, "runs"> {
  total: number;
  /** How many runs are in each state. */
  counts: Record<string, number>;
}

export function summaryOf({ runs, ...rest }: BatchStatus): BatchSummary {
  const counts = [...Map.groupBy(runs, ({ state }) => state)].map(([state, { length }]) => [state, length]);
  return { ...rest, total: runs.length, counts: Object.fromEntries(counts) };
}

/** What `wait` prints for a batch, and what its `--on-finish` command reads. */
export interface BatchOutcome extends BatchSummary, BatchStatus {
  kind: "batch";
  /** Whether all of it completed. */
  ok: boolean;
}

export function outcomeOf(status: BatchStatus): BatchOutcome {
  return { kind: "batch", ok: status.state === "completed", ...summaryOf(status), runs: status.runs };
}

/** Such as `3 completed, 1 failed`. */
export function countsText({ counts }: Pick<BatchSummary, "counts">): string {
  return Object.entries(counts)
    .map(([state, count]) => `${count} ${state}`)
    .join(", ");
}
