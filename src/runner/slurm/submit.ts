// Sends a batch to Slurm as job arrays. Each task runs this program against the home; nothing stays behind here.

import { rmSync } from "node:fs";
import { join as shellJoin } from "shlex";
import type { SlurmSettings } from "../../catalog/project/slurm-settings";
import type { BatchRecord } from "../../runs/batch/record";
import { type JobArray, recordSubmission, slurmDir } from "../../runs/batch/slurm-tasks";
import { noteChanges } from "../../runs/changes";
import type { Home } from "../../runs/home";
import { TrialbookError } from "../../system/errors";
import { makeFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { selfCommand } from "../../system/self";
import { JOB_NAME_PREFIX, slurm } from "../../system/slurm/commands";
import { cancelJobs, clusterFlags } from "../../system/slurm/queue";

/** Slurm's own default, for a cluster that does not show its settings. */
const DEFAULT_ARRAY_LIMIT = 1001;
const LONGEST_WARNING_S = 65_535;

async function arrayLimit(env: Env): Promise<number> {
  const config = Bun.which("scontrol", { PATH: env.PATH }) ? await slurm(["scontrol", "show", "config"], env) : "";
  const limits = [...config.matchAll(/(?:^MaxArraySize\s*= |max_array_tasks=)(\d+)/gm)].map((match) =>
    Number(match[1]),
  );
  return Math.max(1, limits.length > 0 ? Math.min(...limits) : DEFAULT_ARRAY_LIMIT);
}

function resourceFlags({ partition, time, gpus, cpus, memory, args = [] }: SlurmSettings): string[] {
  const named = {
    partition,
    time,
    gres: gpus && gpus !== "0" ? `gpu:${gpus}` : undefined,
    "cpus-per-task": cpus,
    mem: memory,
  };
  return [...Object.entries(named).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : [])), ...args];
}

interface Submitted {
  job: string;
  /** Named only if it was asked for, by a flag or a variable. */
  cluster: string | undefined;
}

async function submitArray(
  home: Home,
  batch: BatchRecord,
  { first, size }: Omit<JobArray, "job">,
  after: Submitted | undefined,
  env: Env,
): Promise<Submitted> {
  const { jobs, slurm: settings = {} } = batch.settings;
  const logs = slurmDir(home.batchDir(batch.id));
  const flags = [
    "--requeue",
    `--signal=B:USR1@${Math.min(LONGEST_WARNING_S, Math.ceil(batch.workload.grace_s))}`,
    "--export=ALL",
    // Arrays in turn, so that --jobs holds over all of them.
    ...(jobs && after ? [`--dependency=afterany:${after.job}`] : []),
    ...resourceFlags(settings),
    // Last, so that they win: by these the tasks are found again.
    ...clusterFlags(after?.cluster),
    "--parsable",
    `--job-name=${JOB_NAME_PREFIX}${batch.id}`,
    `--array=0-${size - 1}${jobs ? `%${jobs}` : ""}`,
    `--chdir=${logs}`,
    "--output=%A_%a.out",
    "--open-mode=append",
  ];
  const task = [...selfCommand(), "task", "--home", home.root, batch.id, String(first)];
  const printed = await slurm(["sbatch", ...flags], env, `#!/bin/sh\nexec ${shellJoin(task)}\n`);
  const [, job, cluster] = /^(\d+)(?:;(.+))?$/m.exec(printed) ?? [];
  if (!job)
    throw new TrialbookError("io", `sbatch named no job: ${printed.trim()}`, "Check the extra sbatch arguments.");
  return { job, cluster };
}

/** If Slurm refuses any part, the rest is cancelled and the batch taken back, so that nothing looks queued. */
export async function sendToSlurm(home: Home, batch: BatchRecord, callerEnv: Env): Promise<void> {
  const { TRIALBOOK_TOKEN: _token, ...env } = callerEnv;
  const batchDir = home.batchDir(batch.id);
  const arrays: JobArray[] = [];
  let last: Submitted | undefined;
  try {
    makeFolder(slurmDir(batchDir));
    const limit = await arrayLimit(env);
    for (let first = 0; first < batch.runs.length; first += limit) {
      const range = { first, size: Math.min(limit, batch.runs.length - first) };
      last = await submitArray(home, batch, range, last, env);
      arrays.push({ job: last.job, ...range });
    }
    recordSubmission(batchDir, arrays, last?.cluster);
  } catch (error) {
    rmSync(batchDir, { recursive: true, force: true });
    noteChanges(home, batch.runs);
    await cancelJobs(
      arrays.map(({ job }) => job),
      last?.cluster,
      env,
      false,
    );
    throw error;
  }
}
