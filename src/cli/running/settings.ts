// The flags that say how a batch is executed.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Project } from "../../catalog/project/project";
import { type BatchSettings, MAX_JOBS } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import { integer, repeatable } from "../command";

export interface SettingFlags {
  jobs?: number;
  gpus?: string[];
  maxCost?: number;
}

function gpuList(text: string): string[] {
  const gpus = text.split(",").map((gpu) => gpu.trim());
  if (gpus.every((gpu) => /^(0|[1-9]\d*|(GPU|MIG)-[\w/-]+)$/.test(gpu)) && new Set(gpus).size === gpus.length)
    return gpus;
  throw new InvalidArgumentError("Name each GPU once, by number or UUID, such as 0,1.");
}

function dollars(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text) && /[1-9]/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give US dollars above zero, such as 2.50.");
}

export function withSettingFlags(command: Command): Command {
  return command
    .option("--jobs <n>", "how many runs at a time (default: 1, or one for each GPU)", integer(1, MAX_JOBS))
    .option("--gpus <list>", "give each run one of these GPUs to itself", gpuList)
    .option("--max-cost <usd>", "stop the batch once its llm.call events have cost this much", dollars);
}

/** Only what was given, so that it can override a resumed batch's own. */
export function settingsOf({ jobs, gpus, maxCost }: SettingFlags): BatchSettings {
  return { ...(jobs && { jobs }), ...(gpus && { gpus }), ...(maxCost && { max_cost_usd: maxCost }) };
}

export interface SlurmFlags {
  on?: "local" | "slurm";
  partition?: string;
  time?: string;
  gpusPerRun?: string;
  cpusPerRun?: string;
  mem?: string;
  sbatchArg?: string[];
}

export function withSlurmFlags(command: Command): Command {
  return command
    .addOption(new Option("--on <where>", "where the runs go").choices(["local", "slurm"]))
    .optionsGroup("With --on slurm (defaults: `slurm` in trialbook.yaml):")
    .option("--partition <name>", "the partition")
    .option("--time <limit>", "each run's time limit, as sbatch reads it")
    .option("--gpus-per-run <n>", "a count, or such as a100:2")
    .option("--cpus-per-run <n>", "a count")
    .option("--mem <size>", "each run's memory, such as 16G")
    .option("--sbatch-arg <arg>", "one more argument for sbatch; repeatable", repeatable)
    .optionsGroup("Options:");
}

/** The settings of a batch that may go to Slurm. `earlier` is what the batch that it resumes had. */
export function placedSettings(
  flags: SettingFlags & SlurmFlags,
  project: Project | undefined,
  earlier?: BatchSettings,
): BatchSettings {
  const { partition, time, gpusPerRun: gpus, cpusPerRun: cpus, mem: memory, sbatchArg = [] } = flags;
  const given = Object.entries({ partition, time, gpus, cpus, memory }).filter(([, value]) => value !== undefined);
  if ((flags.on ?? (earlier?.slurm ? "slurm" : "local")) === "local") {
    if (given.length + sbatchArg.length > 0)
      throw new TrialbookError("usage", "those flags are for Slurm", "Add --on slurm.");
    return { ...settingsOf(flags), slurm: undefined };
  }
  if (flags.gpus)
    throw new TrialbookError("usage", "--gpus names this machine's GPUs", "On Slurm, ask with --gpus-per-run N.");
  const defaults = earlier?.slurm ?? project?.slurm;
  const slurm = { ...defaults, ...Object.fromEntries(given), args: [...(defaults?.args ?? []), ...sbatchArg] };
  return { ...settingsOf(flags), gpus: undefined, slurm };
}
