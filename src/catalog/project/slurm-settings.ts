// What a run asks of Slurm: under `slurm` in trialbook.yaml, or from flags.
import * as z from "zod";

export interface SlurmSettings {
  partition?: string;
  /** As sbatch reads it: minutes, or such as 2:00:00 or 1-12. */
  time?: string;
  /** For each run: a count, or such as a100:2. */
  gpus?: string;
  cpus?: string;
  memory?: string;
  /** Passed to sbatch as they are. */
  args?: string[];
}

const word = z
  .union([z.string().min(1), z.number()], "expected text or a number")
  .transform(String)
  .optional();

export const slurmSchema: z.ZodType<SlurmSettings> = z.strictObject({
  partition: word,
  time: word,
  gpus: word,
  cpus: word,
  memory: word,
  args: z.array(z.string()).optional(),
});

/** As sbatch takes them. */
export function resourceFlags({ partition, time, gpus, cpus, memory, args = [] }: SlurmSettings): string[] {
  const named = {
    partition,
    time,
    gres: gpus && gpus !== "0" ? `gpu:${gpus}` : undefined,
    "cpus-per-task": cpus,
    mem: memory,
  };
  return [...Object.entries(named).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : [])), ...args];
}
