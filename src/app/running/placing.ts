// How and where a batch is executed: the input that every operation which starts runs shares.

import { z } from "zod";
import type { Project } from "../../catalog/project/project";
import type { BatchSettings } from "../../runs/batch/record";
import { MAX_JOBS } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import { dollars, text, texts, wholeNumber } from "../input";

const gpuList = z.preprocess(
  (given) =>
    typeof given === "string"
      ? given.split(",").map((gpu) => gpu.trim())
      : Array.isArray(given)
        ? given.map(String)
        : given,
  z
    .array(z.string().regex(/^(0|[1-9]\d*|(GPU|MIG)-[\w/-]+)$/))
    .min(1)
    .refine((gpus) => new Set(gpus).size === gpus.length)
    .describe("each GPU once, by number or UUID, such as 0,1"),
);

/** What Slurm reads as text may be sent as a number. */
const word = (description: string): z.ZodOptional<z.ZodType<string>> =>
  z.union([z.string(), z.number()]).transform(String).optional().describe(description);

export const localPlacing = z.object({
  jobs: wholeNumber("how many runs at a time (default: 1, or one for each GPU)", 1, MAX_JOBS),
  gpus: gpuList.optional().describe("give each run one of these GPUs to itself"),
  max_cost_usd: dollars("stop the batch once its llm.call events have cost this much", z.number().positive()),
  on_finish: text("a shell command to run at the end, with the outcome as JSON on its stdin"),
});

export const placing = z.object({
  ...localPlacing.shape,
  on: z.enum(["local", "slurm"]).optional().describe("where the runs go"),
  partition: word("Slurm's partition"),
  time: word("each run's time limit, as sbatch reads it"),
  gpus_per_run: word("a count, or such as a100:2"),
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
    ...(gpus && { gpus }),
    ...(max_cost_usd && { max_cost_usd }),
    ...(on_finish !== undefined && { on_finish }),
  };
  const asked = Object.entries({ partition, time, gpus: gpus_per_run, cpus: cpus_per_run, memory: mem }).filter(
    ([, value]) => value !== undefined,
  );
  if ((given.on ?? (earlier?.slurm ? "slurm" : "local")) === "local") {
    if (asked.length + sbatch_args.length > 0)
      throw new TrialbookError("usage", "those flags are for Slurm", "Add --on slurm.");
    return { ...local, slurm: undefined };
  }
  if (gpus)
    throw new TrialbookError("usage", "--gpus names this machine's GPUs", "On Slurm, ask with --gpus-per-run N.");
  const defaults = earlier?.slurm ?? project?.slurm;
  const slurm = { ...defaults, ...Object.fromEntries(asked), args: [...(defaults?.args ?? []), ...sbatch_args] };
  return { ...local, gpus: undefined, slurm };
}
