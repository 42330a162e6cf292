// The state that people see, derived from a record and from whether its owner lives.
import { isAlive } from "../system/liveness";
import { heartbeatOf, isFinished, type Phase, type RunRecord, readRunRecord } from "./record";

/** `cancelled`: planned in a batch that ended, or was told to skip it, before it started. */
export type RunState = Phase | "queued" | "cancelled" | "interrupted?";

export const STALE_AFTER_MS = 45_000;

/** Whether more may yet happen in a run or batch in this state. */
export function isLive(state: string): boolean {
  return state === "queued" || state === "provisioning" || state === "running";
}

export function readRun(runDir: string): { record: RunRecord; state: RunState } {
  const first = readRunRecord(runDir);
  if (isFinished(first.phase) || isAlive(first.owner, heartbeatOf(runDir), STALE_AFTER_MS)) {
    return { record: first, state: first.phase };
  }
  // The owner may have finished the run and exited between the read and the check.
  const record = readRunRecord(runDir);
  return { record, state: isFinished(record.phase) ? record.phase : "interrupted?" };
}
