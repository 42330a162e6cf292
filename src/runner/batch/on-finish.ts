// Runs the user's command at a batch's end, with the outcome on its stdin. Nothing that it does changes a record.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { claimFinishCommand, FINISHED_BATCH, readFinishCommand } from "../../runs/batch/finish-command";
import { type BatchRecord, batchStopRequests, hasBatchEnded, readBatch, slurmTasks } from "../../runs/batch/record";
import { type BatchStatus, batchStatus } from "../../runs/batch/status";
import { outcomeOf } from "../../runs/batch/summary";
import type { Home } from "../../runs/home";
import { isLive } from "../../runs/run/state";
import { messageOf } from "../../system/errors";
import { stringifyJson } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { endingSignals } from "../../system/processes/signals";
import { Supervisor } from "../../system/processes/supervisor";
import { selfExecutable } from "../../system/self";

const GRACE_MS = 2000;

/** Undefined while any task but the caller's, which has ended its run, may yet run. */
function endOnSlurm(home: Home, batch: BatchRecord): BatchStatus | undefined {
  // More waves are to come, unless a stop has cancelled the job that would choose them.
  if (batch.grows && !hasBatchEnded(home, batch.id) && !batchStopRequests(home, batch.id).all) return undefined;
  const tasks = slurmTasks(home, batch);
  const status = batchStatus(home, batch, true);
  const isRequeued = (index: number): boolean => tasks?.isPending(tasks.taskOf(index)) === true;
  const goesOn = status.runs.some(({ state }, index) => isLive(state) || (/^interr/.test(state) && isRequeued(index)));
  return (!goesOn || hasBatchEnded(home, batch.id)) && claimFinishCommand(home.batchDir(batch.id)) ? status : undefined;
}

/** Call once this process has no more to do for the batch. The command's output, and any failure, go to `print`. */
export async function runFinishCommand(
  home: Home,
  id: string,
  env: Env,
  print: (output: string | Uint8Array) => void,
): Promise<void> {
  try {
    const command = readFinishCommand(home.batchDir(id));
    const batch = command === undefined ? undefined : readBatch(home, id);
    const status = batch && (batch.settings.slurm ? endOnSlurm(home, batch) : batchStatus(home, batch));
    if (!command || !batch || !status) return;
    using supervisor = new Supervisor();
    const file = join(supervisor.scratch, "outcome.json");
    writeFileSync(file, `${stringifyJson(outcomeOf(status))}\n`);
    const onOutput = (bytes: Uint8Array): undefined => void print(bytes.slice());
    const job = supervisor.start({
      command: ["sh", "-c", command],
      cwd: batch.project_dir,
      env: { ...env, ADB_HOME: home.root, TRIALBOOK: selfExecutable(env), [FINISHED_BATCH]: id },
      stdin: { file },
      onStdout: onOutput,
      onStderr: onOutput,
      graceMs: GRACE_MS,
    });
    for (const signal of endingSignals()) process.once(signal, () => job.stop());
    const { exitCode } = await job.outcome;
    if (exitCode !== 0) print(`warning: the --on-finish command exited with ${exitCode}\n`);
  } catch (error) {
    print(`warning: the --on-finish command could not be run: ${messageOf(error)}\n`);
  }
}
