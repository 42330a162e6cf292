// The flags that say how and where a batch is executed.
import type { Command } from "commander";
import { localPlacing, placing } from "../../app/running/placing";
import { addFlags } from "../flags";

export function addLocalFlags(command: Command): () => Record<string, unknown> {
  return addFlags(command, localPlacing, {
    jobs: "--jobs <n>",
    gpus: "--gpus <list>",
    max_cost_usd: "--max-cost <usd>",
    on_finish: "--on-finish <command>",
  });
}

export function addPlacingFlags(command: Command): () => Record<string, unknown> {
  const local = addLocalFlags(command);
  const where = addFlags(command, placing, { on: "--on <where>" });
  const slurm = addFlags(command.optionsGroup("With --on slurm (defaults: `slurm` in trialbook.yaml):"), placing, {
    partition: "--partition <name>",
    time: "--time <limit>",
    gpus_per_run: "--gpus-per-run <n>",
    cpus_per_run: "--cpus-per-run <n>",
    mem: "--mem <size>",
    sbatch_args: "--sbatch-arg <arg>",
  });
  command.optionsGroup("Options:");
  return () => ({ ...local(), ...where(), ...slurm() });
}
