// Sends a batch to Slurm as job arrays. Each task runs this program against the home; nothing stays behind here.

import { rmSync } from "node:fs";
import { resourceFlags, type SlurmSettings } from "../../catalog/project/slurm-settings";
import { type BatchRecord, slurmTasks } from "../../runs/batch/record";
import { type JobArray, recordSubmission, slurmDir } from "../../runs/batch/slurm-tasks";
import { noteChanges } from "../../runs/changes";
import type { Home } from "../../runs/home";
import { makeFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { slurm } from "../../system/slurm/commands";
import { cancelJobs, clusterFlags } from "../../system/slurm/queue";
import { isSetForAJob, type Submitted, submitJob } from "../../system/slurm/submit";

/** Slurm's own default, for a cluster that does not show its settings. */
const DEFAULT_ARRAY_LIMIT = 1001;
const LONGEST_WARNING_S = 65_535;
const STEERING_MINUTES = "10";

async function arrayLimit(env: Env): Promise<number> {
  const config = Bun.which("scontrol", { PATH: env.PATH }) ? await slurm(["scontrol", "show", "config"], env) : "";
  const limits = [...config.matchAll(/(?:^MaxArraySize\s*= |max_array_tasks=)(\d+)/gm)].map((match) =>
    Number(match[1]),
  );
  return Math.max(1, limits.length > 0 ? Math.min(...limits) : DEFAULT_ARRAY_LIMIT);
}

/** `command` is one of our own, with its arguments. */
function sbatch(home: Home, { id }: BatchRecord, flags: string[], command: string[], env: Env): Promise<Submitted> {
  return submitJob({ name: id, dir: slurmDir(home.batchDir(id)), flags, command }, env);
}

function submitArray(
  home: Home,
  batch: BatchRecord,
  { first, size }: Omit<JobArray, "job">,
  after: Submitted | undefined,
  env: Env,
): Promise<Submitted> {
  const { jobs, slurm: settings = {} } = batch.settings;
  const flags = [
    "--requeue",
    `--signal=B:USR1@${Math.min(LONGEST_WARNING_S, Math.ceil(batch.workload.grace_s))}`,
    // Arrays in turn, so that --jobs holds over all of them.
    ...(jobs && after ? [`--dependency=afterany:${after.job}`] : []),
    ...resourceFlags(settings),
    ...clusterFlags(after?.cluster),
    `--array=0-${size - 1}${jobs ? `%${jobs}` : ""}`,
  ];
  return sbatch(home, batch, flags, ["task", "--home", home.root, batch.id, String(first)], env);
}

/** It asks for no GPU and little time, so that it starts soon. A partition that refuses that gets what a run asks for. */
function submitSteering(
  home: Home,
  batch: BatchRecord,
  after: JobArray[],
  cluster: string | undefined,
  env: Env,
): Promise<Submitted> {
  const { partition, args, time } = batch.settings.slurm ?? {};
  const own = ["--no-requeue", `--dependency=afterany:${after.map(({ job }) => job).join(":")}`, "--array=0-0"];
  const submit = (settings: SlurmSettings = {}): Promise<Submitted> =>
    sbatch(
      home,
      batch,
      [...resourceFlags(settings), ...own, ...clusterFlags(cluster)],
      ["steer", "--home", home.root, batch.id],
      env,
    );
  return submit({ partition, args, time: time && STEERING_MINUTES }).catch(() => submit(batch.settings.slurm));
}

/** Queues the runs that have no task yet and, for a growing batch, the job that chooses more. All of it, or none. */
export async function sendWave(home: Home, batch: BatchRecord, callerEnv: Env): Promise<void> {
  const sent = slurmTasks(home, batch);
  const isPassedOn = (name: string): boolean => name !== "TRIALBOOK_TOKEN" && !(sent && isSetForAJob(name));
  const env = Object.fromEntries(Object.entries(callerEnv).filter(([name]) => isPassedOn(name)));
  const batchDir = home.batchDir(batch.id);
  const arrays: JobArray[] = [];
  let last: Submitted | undefined;
  try {
    if (!sent) makeFolder(slurmDir(batchDir));
    const limit = await arrayLimit(env);
    for (let first = sent?.size ?? 0; first < batch.runs.length; first += limit) {
      const range = { first, size: Math.min(limit, batch.runs.length - first) };
      last = await submitArray(home, batch, range, last, env);
      arrays.push({ job: last.job, ...range });
    }
    const steering = batch.grows && (await submitSteering(home, batch, arrays, last?.cluster, env));
    recordSubmission(batchDir, {
      arrays: [...(sent?.arrays ?? []), ...arrays],
      cluster: last?.cluster,
      steering: steering?.job,
    });
  } catch (error) {
    // If Slurm refuses a launch, the batch is taken back, so that nothing looks queued.
    if (!sent) rmSync(batchDir, { recursive: true, force: true });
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
