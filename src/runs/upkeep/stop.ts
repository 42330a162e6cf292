import { cancelJobs, readWithSlurm } from "../../system/slurm/queue";
import { wasCutOff } from "../batch/cut-off";
import { type BatchRecord, enqueueStop, slurmTasks } from "../batch/record";
import type { SlurmTasks } from "../batch/slurm-tasks";
import { type BatchState, batchStatus } from "../batch/status";
import { noteChanges } from "../changes";
import type { FoundRun } from "../find";
import { currentState } from "../find";
import type { Home } from "../home";
import { isLive, type RunState } from "../run/state";
import { markStopping } from "./marks";

/** `requested` is false if there was nothing left to stop. `state` is from before the request. */
export interface StopReply {
  id: string;
  requested: boolean;
  state: RunState | BatchState;
}

/** Where there is no Slurm to tell, a task that starts later finds the command and exits at once. */
async function cancelInSlurm(tasks: SlurmTasks | undefined, index?: number): Promise<void> {
  if (!tasks || !Bun.which("scancel")) return;
  const isWhole = index === undefined;
  await cancelJobs(isWhole ? tasks.jobs : [tasks.taskOf(index)], tasks.cluster, process.env, isWhole);
}

export async function stopRun(home: Home, run: FoundRun): Promise<StopReply> {
  const state = await readWithSlurm(() => currentState(home, run));
  if (state === "queued" && run.planned) {
    enqueueStop(home.batchDir(run.planned.batch.id), run.id);
    const { batch } = run.planned;
    const index = batch.runs.findIndex(({ id }) => id === run.id);
    await cancelInSlurm(slurmTasks(home, batch), index);
    noteChanges(home, [run]);
  } else if (isLive(state)) {
    enqueueStop(home.runDir(run));
    markStopping(home, run);
  }
  return { id: run.id, requested: isLive(state), state };
}

export async function stopBatch(home: Home, batch: BatchRecord): Promise<StopReply> {
  const { state } = await readWithSlurm(() => batchStatus(home, batch));
  // In one that was cut off, the command says that it is not to be resumed with the rest.
  if (isLive(state) || (state.startsWith("interrupted") && wasCutOff(home, batch.id)))
    enqueueStop(home.batchDir(batch.id));
  if (isLive(state)) await cancelInSlurm(slurmTasks(home, batch));
  return { id: batch.id, requested: isLive(state), state };
}
