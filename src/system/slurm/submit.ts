// Sends one of our own commands to Slurm.
import { join as shellJoin } from "shlex";
import { TrialbookError } from "../errors";
import type { Env } from "../places";
import { selfCommand } from "../self";
import { JOB_NAME_PREFIX, slurm } from "./commands";

const SET_FOR_A_JOB = /^(SLURM_(?!CONF|CLUSTERS|JWT)|SLURMD_|CUDA_VISIBLE_DEVICES$)/;

/** What Slurm set for a job would pass for requests, and for facts, in the jobs that it sends. */
export const isSetForAJob = (name: string): boolean => SET_FOR_A_JOB.test(name);

export interface Submitted {
  job: string;
  /** Named only if it was asked for, by a flag or a variable. */
  cluster: string | undefined;
}

export interface Submission {
  name: string;
  /** Where it starts, and where each task's output goes, as JOB_TASK.out. */
  dir: string;
  flags: string[];
  /** The arguments for our executable. */
  command: string[];
}

export async function submitJob({ name, dir, flags, command }: Submission, env: Env): Promise<Submitted> {
  const all = [
    "--export=ALL",
    ...flags,
    // Last, so that they win: by these the tasks are found again.
    "--parsable",
    `--job-name=${JOB_NAME_PREFIX}${name}`,
    `--chdir=${dir}`,
    "--output=%A_%a.out",
    "--open-mode=append",
  ];
  const script = `#!/bin/sh\nexec ${shellJoin([...selfCommand(), ...command])}\n`;
  const printed = await slurm(["sbatch", ...all], env, script);
  const [, job, cluster] = /^(\d+)(?:;(.+))?$/m.exec(printed) ?? [];
  if (job) return { job, cluster };
  throw new TrialbookError("io", `sbatch named no job: ${printed.trim()}`, "Check the extra sbatch arguments.");
}
