// One array task: it executes its one run of the batch, under Slurm's signals.
import { existsSync } from "node:fs";
import { ulid } from "ulid";
import type { BatchRecord } from "../../runs/batch/record";
import { lastWords, recordAttempt, taskOutput } from "../../runs/batch/slurm-tasks";
import { batchStatus } from "../../runs/batch/status";
import type { Home } from "../../runs/home";
import { readRunRecord } from "../../runs/run/record";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { slurm } from "../../system/slurm/commands";
import { settlesWithin } from "../../system/wait";
import { type Chooser, PlannedOrder } from "../batch/chooser";
import { BatchRunner } from "../batch/runner";

const LONGEST_GRACE_MS = 3_600_000;

async function isBeingPreempted(task: string, env: Env): Promise<boolean> {
  return /\bPreemptTime=\d/.test(await slurm(["scontrol", "show", "job", task], env));
}

/** Whether the run completed. `first` is the index in the batch of the array's task 0. */
export async function runTask(
  home: Home,
  batch: BatchRecord,
  first: number,
  env: Env,
  hearMetric?: Chooser["hearMetric"],
): Promise<boolean> {
  const index = first + Number(env.SLURM_ARRAY_TASK_ID);
  const task = `${env.SLURM_ARRAY_JOB_ID}_${env.SLURM_ARRAY_TASK_ID}`;
  const batchDir = home.batchDir(batch.id);
  let run = batch.runs[index];
  if (!run)
    throw new TrialbookError("usage", "this is not one of the batch's array tasks", 'Use "trialbook run --on slurm".');
  if (existsSync(home.runDir(run))) {
    if (readRunRecord(home.runDir(run)).phase === "completed") return true;
    run = { ...run, id: ulid(), previous_attempt: run.id };
    recordAttempt(batchDir, index, run.id);
  }
  const { max_cost_usd, spent_usd = 0 } = batch.settings;
  const settings = max_cost_usd ? { max_cost_usd, spent_usd: spent_usd + batchStatus(home, batch).cost_usd } : {};
  // Slurm writes its "*** JOB … CANCELLED … ***" before it signals anyone, and may signal the workload before us.
  const earlier = taskOutput(batchDir, task).length;
  const endedFromOutside = (): string | undefined => {
    const words = lastWords(
      taskOutput(batchDir, task)
        .slice(earlier)
        .filter((line) => line.includes("*** JOB ")),
    );
    return words && `Slurm task ${task}: ${words}`;
  };
  const reason = (otherwise: string) => (): string => endedFromOutside() ?? `Slurm task ${task}: ${otherwise}`;
  const chooser = Object.assign(new PlannedOrder([run]), { hearMetric });
  const runner = new BatchRunner(
    home,
    { ...batch, settings, runs: [run] },
    { env, chooser, slurmJob: task, endedFromOutside },
  );
  const terminated = Promise.withResolvers<void>();
  process.on("SIGUSR1", () => runner.warn(reason("it was warned of preemption or of its time limit")));
  process.on("SIGTERM", () => {
    runner.warn(reason("it was terminated"));
    runner.stop(reason("it was terminated"));
    terminated.resolve();
  });
  const [record] = await runner.run();
  // Slurm requeues only a task that it ends itself, so one that has saved its checkpoint early waits for that.
  if (record?.phase === "interrupted" && (await isBeingPreempted(task, env)))
    await settlesWithin(terminated.promise, LONGEST_GRACE_MS);
  return record?.phase === "completed";
}
