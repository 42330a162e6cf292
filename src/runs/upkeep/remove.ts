// Deletes runs for good.

import { existsSync, renameSync, rmSync } from "node:fs";
import { TrialbookError } from "../../system/errors";
import { temporarySibling } from "../../system/files";
import { CHANGE, isDenied } from "../access";
import { enqueueStop, liveBatches } from "../batch/record";
import { noteChanges } from "../changes";
import type { FoundRun } from "../find";
import { currentState } from "../find";
import { type Home, ULID } from "../home";
import { isFinished, type RunRecord, readRunRecord } from "../run/record";
import { GONE_AFTER_MS, isRunnerAlive } from "../run/state";
import { markRemoved } from "./marks";

/** Undefined for a record that is damaged. */
export function recordIfSound(runDir: string): RunRecord | undefined {
  try {
    return readRunRecord(runDir);
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

export function mayBeRunning(runDir: string, record: RunRecord): boolean {
  return !isFinished(record.phase) && isRunnerAlive(runDir, record, GONE_AFTER_MS);
}

/** Throws unless every one of them can be removed. A damaged run can. */
export function checkRemovable(home: Home, runs: readonly FoundRun[]): void {
  for (const run of runs) {
    const runDir = home.runDir(run);
    const refuse = (cause: string, hint: string | null): never => {
      throw new TrialbookError("conflict", `cannot remove run ${run.id}: ${cause}`, hint);
    };
    const stop = `Use "trialbook stop ${run.id}" first.`;
    if (!existsSync(runDir))
      refuse("it has not started, so nothing of it is stored", `"trialbook stop" cancels a queued run.`);
    if (isDenied(runDir, CHANGE)) refuse("you may not change its folder", "Ask its owner to remove it.");
    const record = recordIfSound(runDir);
    if (!record || !mayBeRunning(runDir, record)) continue;
    if (currentState(home, run) !== "interrupted?") refuse("it is still running", stop);
    refuse("its runner cannot be checked from here, and may be alive", "Try again 5 minutes after its last heartbeat.");
  }
}

/** Removes nothing if any of them is refused. A reader sees each run whole or not at all. */
export function removeRuns(home: Home, runs: readonly FoundRun[]): { removed: string[] } {
  checkRemovable(home, runs);
  const unique = [...new Map(runs.map((run) => [run.id, run])).values()];
  const batchOf = new Map(liveBatches(home).flatMap((batch) => batch.runs.map(({ id }) => [id, batch.id] as const)));
  for (const run of unique) {
    const runDir = home.runDir(run);
    const batch = batchOf.get(run.id);
    // A live batch's run that has no folder would read as queued again.
    if (batch) enqueueStop(home.batchDir(batch), run.id);
    // First, since a workload may have left something there that cannot be deleted, and the run should then stay.
    if (existsSync(`${runDir}/workspace`)) rmSync(`${runDir}/workspace`, { recursive: true });
    const planner = recordIfSound(runDir)?.batch;
    if (planner && ULID.test(planner) && !isDenied(home.batchDir(planner), CHANGE)) markRemoved(home, planner, run.id);
    const hidden = temporarySibling(runDir);
    renameSync(runDir, hidden);
    noteChanges(home, [run]);
    rmSync(hidden, { recursive: true });
  }
  return { removed: unique.map(({ id }) => id) };
}
