// How and where a batch is executed: the input that every operation which starts runs shares.

import { z } from "zod";
import type { Project } from "../../catalog/project/project";
import type { BatchSettings } from "../../runs/batch/record";
import { MAX_JOBS } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import type { GpuSettings } from "../../system/gpus/choice";
import { dollars, text, texts, wholeNumber } from "../input";

const gpuList = z.preprocess(
  (given) =>
    typeof given === "string"
      ? given.toLowerCase() === "auto"
        ? "auto"
        : given.split(",").map((gpu) => gpu.trim())
      : Array.isArray(given)
        ? given.map(String)
        : given,
  z
    .union([
      z.literal("auto"),
      z
        .array(z.string().regex(/^(0|[1-9]\d*|(GPU|MIG)-[\w/-]+)$/))
        .min(1)
        .refine((gpus) => new Set(gpus).size === gpus.length),
    ])
    .describe("auto, or each GPU once, by number or UUID, such as 0,1"),
);

const MAX_RUNS_PER_GPU = 64;

/** What Slurm reads as text may be sent as a number. */
const word = (description: string): z.ZodOptional<z.ZodType<string>> =>
  z.union([z.string(), z.number()]).transform(String).optional().describe(description);

export const gpuPlacing = z.object({
  gpus: gpuList
    .optional()
    .describe("give each run one of these GPUs, such as 0,1; auto is any that no other program uses"),
  gpus_per_run: word("how many GPUs each run gets; on Slurm also such as a100:2"),
  runs_per_gpu: wholeNumber("how many runs may share a GPU (default: 1)", 1, MAX_RUNS_PER_GPU),
});

/** Only what was given. A count alone means any GPUs, unless the `earlier` work, which this resumes, named some. */
export function gpuSettings(given: z.output<typeof gpuPlacing>, earlier?: GpuSettings): GpuSettings {
  const { gpus_per_run: each, runs_per_gpu } = given;
  if (each !== undefined && !/^[1-9]\d{0,3}$/.test(each))
    throw new TrialbookError("usage", `--gpus-per-run ${each} is not a count`, "Give one from 1, or add --on slurm.");
  const gpus_asked = given.gpus ?? ((each || runs_per_gpu) && !earlier?.gpus ? "auto" : undefined);
  return {
    ...(gpus_asked && { gpus_asked }),
    ...(each && { gpus_per_run: Number(each) }),
    ...(runs_per_gpu && { runs_per_gpu }),
  };
}

export const localPlacing = z.object({
  jobs: wholeNumber("how many runs at a time (default: 1, or as many as the GPUs take)", 1, MAX_JOBS),
  ...gpuPlacing.shape,
  max_cost_usd: dollars("stop the batch once its llm.call events have cost this much", z.number().positive()),
  on_finish: text("a shell command to run at the end, with the outcome as JSON on its stdin"),
});

export const placing = z.object({
  ...localPlacing.shape,
  on: z.enum(["local", "slurm"]).optional().describe("where the runs go"),
  partition: word("Slurm's partition"),
  time: word("each run's time limit, as sbatch reads it"),
  cpus_per_run: word("a count"),
  mem: word("each run's memory, such as 16G"),
  sbatch_args: texts("a further argument for sbatch"),
});

export type Placing = z.output<typeof placing>;

/** Only what was given, so that it can override the settings of an `earlier` batch, which this one resumes. */
export function batchSettings(given: Placing, project: Project | undefined, earlier?: BatchSettings): BatchSettings {
  const {
    jobs,
    gpus,
    max_cost_usd,
    on_finish,
    partition,
    time,
    gpus_per_run,
    cpus_per_run,
    mem,
    sbatch_args = [],
  } = given;
  const local = {
    ...(jobs && { jobs }),
    ...(max_cost_usd && { max_cost_usd }),
    ...(on_finish !== undefined && { on_finish }),
  };
  const asked = Object.entries({ partition, time, gpus: gpus_per_run, cpus: cpus_per_run, memory: mem }).filter(
    ([, value]) => value !== undefined,
  );
  if ((given.on ?? (earlier?.slurm ? "slurm" : "local")) === "local") {
    if (asked.some(([name]) => name !== "gpus") || sbatch_args.length > 0)
      throw new TrialbookError("usage", "those flags are for Slurm", "Add --on slurm.");
    return { ...local, ...gpuSettings(given, earlier), slurm: undefined };
  }
  if (gpus || given.runs_per_gpu) {
    const flaw = gpus ? "--gpus names this machine's GPUs" : "--runs-per-gpu shares this machine's GPUs";
    throw new TrialbookError("usage", flaw, "On Slurm, ask with --gpus-per-run N.");
  }
  const defaults = earlier?.slurm ?? project?.slurm;
  const slurm = { ...defaults, ...Object.fromEntries(asked), args: [...(defaults?.args ?? []), ...sbatch_args] };
  return { ...local, gpus: undefined, gpus_asked: undefined, gpus_per_run: undefined, runs_per_gpu: undefined, slurm };
}
