// The state that people see, derived from a record and from whether its owner lives.
import { isAlive } from "../system/liveness";
import { heartbeatOf, isFinished, type Phase, type RunRecord, readRunRecord } from "./record";

/** `cancelled`: planned in a batch that ended, or was told to skip it, before it started. */
export type RunState = Phase | "queued" | "cancelled" | "interrupted?";

export const STALE_AFTER_MS = 45_000;
/** Before its work is repeated or removed, an owner that cannot be asked must have been silent this long. */
export const GONE_AFTER_MS = 300_000;

/** Whether more may yet happen in a run or batch in this state. */
export function isLive(state: string): boolean {
  return state === "queued" || state === "provisioning" || state === "running";
}

export function readRun(runDir: string, staleAfterMs = STALE_AFTER_MS): { record: RunRecord; state: RunState } {
  const first = readRunRecord(runDir);
  if (isFinished(first.phase) || isAlive(first.owner, heartbeatOf(runDir), staleAfterMs)) {
    return { record: first, state: first.phase };
  }
  // The owner may have finished the run and exited between the read and the check.
  const record = readRunRecord(runDir);
  return { record, state: isFinished(record.phase) ? record.phase : "interrupted?" };
}
