// The state that people see, derived from a record and from whether its owner lives.
import { join } from "node:path";
import { isAlive, presence } from "../../system/ownership/liveness";
import { SlurmTasks } from "../batch/slurm-tasks";
import { HEARTBEAT_MS, heartbeatOf, isFinished, type Phase, type RunRecord, readRunRecord } from "./record";

/**
 * `cancelled`: planned in a batch that ended, or was told to skip it, before it started.
 * `pruned`: stopped early by its tuning, which has learned from it all that it needs.
 */
export type RunState = Phase | "queued" | "cancelled" | "pruned" | "interrupted?";

/** How the reason of a pruned run begins. Its stored phase is `interrupted`, which every reader knows. */
export const PRUNED = "stopped early: ";

/** Of a run that has ended, or whose runner lives. */
function stateOf({ phase, reason }: Pick<RunRecord, "phase" | "reason">): RunState {
  return phase === "interrupted" && reason?.startsWith(PRUNED) ? "pruned" : phase;
}

export const STALE_AFTER_MS = 45_000;
/** Before its work is repeated or removed, an owner that cannot be asked must have been silent this long. */
export const GONE_AFTER_MS = 300_000;

/** Whether more may yet happen in a run or batch in this state. */
export function isLive(state: string): boolean {
  return state === "queued" || state === "provisioning" || state === "running";
}

/** Also true of work that only seems dead: an owner on another host may be heard from again. */
export function mayChange(state: string): boolean {
  return isLive(state) || state === "interrupted?";
}

/** Whether a run in this state gave all that was asked of it. */
export function isDone(state: string): boolean {
  return state === "completed" || state === "pruned";
}

/** A runner on another node is gone as soon as Slurm says that its task has ended or been requeued. */
export function isRunnerAlive(runDir: string, { owner, slurm_job, batch }: RunRecord, staleAfterMs: number): boolean {
  const heartbeat = heartbeatOf(runDir);
  if (!isAlive(owner, heartbeat, staleAfterMs)) return false;
  // A fresh heartbeat outranks the queue's listing, which may be a few seconds old.
  if (!slurm_job || !batch || Date.now() - heartbeat < 1.5 * HEARTBEAT_MS || (owner && presence(owner) === "alive"))
    return true;
  const tasks = SlurmTasks.of(join(runDir, "../../../batches", batch));
  return !tasks || (tasks.mayBeActive(slurm_job) && !tasks.isPending(slurm_job));
}

export function readRun(runDir: string, staleAfterMs = STALE_AFTER_MS): { record: RunRecord; state: RunState } {
  const first = readRunRecord(runDir);
  if (isFinished(first.phase) || isRunnerAlive(runDir, first, staleAfterMs)) {
    return { record: first, state: stateOf(first) };
  }
  // The owner may have finished the run and exited between the read and the check.
  const record = readRunRecord(runDir);
  return { record, state: isFinished(record.phase) ? stateOf(record) : "interrupted?" };
}
