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
