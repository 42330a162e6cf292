// Stops work from any process or host, by a command to the one that owns it. No run is signalled from here.
import { existsSync } from "node:fs";
import { cancelJobs } from "../../system/slurm";
import { type BatchRecord, enqueueStop, slurmTasks } from "../batch/record";
import { type BatchState, batchStatus, unstartedState } from "../batch/status";
import { noteChanges } from "../changes";
import type { FoundRun } from "../find";
import type { Home } from "../home";
import { isLive, type RunState, readRun } from "../run/state";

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

/** Where there is no Slurm to tell, a task that starts later finds the command and exits at once. */
function cancelInSlurm(ids: string[], onlyPending: boolean): void {
  if (Bun.which("scancel")) cancelJobs(ids, process.env, onlyPending);
}

export function stopRun(home: Home, run: FoundRun): StopReply {
  const state = currentState(home, run);
  if (state === "queued" && run.planned) {
    enqueueStop(home.batchDir(run.planned.batch.id), run.id);
    const { batch } = run.planned;
    const task = slurmTasks(home, batch)?.taskOf(batch.runs.findIndex(({ id }) => id === run.id));
    cancelInSlurm(task ? [task] : [], false);
    noteChanges(home, [run]);
  } else if (isLive(state)) {
    enqueueStop(home.runDir(run));
  }
  return { id: run.id, requested: isLive(state), state };
}

export function stopBatch(home: Home, batch: BatchRecord): StopReply {
  const { state } = batchStatus(home, batch);
  if (isLive(state)) {
    enqueueStop(home.batchDir(batch.id));
    cancelInSlurm(slurmTasks(home, batch)?.jobs ?? [], true);
  }
  return { id: batch.id, requested: isLive(state), state };
}
