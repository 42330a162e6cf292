// Stops work from any process or host, by a command to the one that owns it. No process is signalled from here.
import { existsSync } from "node:fs";
import { type BatchState, batchStatus, unstartedState } from "./batch-status";
import { type BatchRecord, enqueueStop } from "./batches";
import { noteChanges } from "./changes";
import type { FoundRun } from "./find";
import type { Home } from "./home";
import { isLive, type RunState, readRun } from "./state";

/** `requested` is false if there was nothing left to stop. `state` is from before the request. */
export interface StopReply {
  id: string;
  requested: boolean;
  state: RunState | BatchState;
}

export function currentState(home: Home, run: FoundRun): RunState {
  const unstarted = run.planned && unstartedState(home, run.planned.batch)(run.planned.run);
  return unstarted && !existsSync(home.runDir(run)) ? unstarted : readRun(home.runDir(run)).state;
}

export function stopRun(home: Home, run: FoundRun): StopReply {
  const state = currentState(home, run);
  if (state === "queued" && run.planned) {
    enqueueStop(home.batchDir(run.planned.batch.id), run.id);
    noteChanges(home, [run]);
  } else if (isLive(state)) {
    enqueueStop(home.runDir(run));
  }
  return { id: run.id, requested: isLive(state), state };
}

export function stopBatch(home: Home, batch: BatchRecord): StopReply {
  const { state } = batchStatus(home, batch);
  if (isLive(state)) enqueueStop(home.batchDir(batch.id));
  return { id: batch.id, requested: isLive(state), state };
}
