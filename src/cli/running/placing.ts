// The flags that say how and where a batch is executed.
import type { Command } from "commander";
import { gpuPlacing, localPlacing, placing } from "../../app/running/placing";
import { addFlags } from "../flags";

const GPU_FLAGS = { gpus: "--gpus <list>", gpus_per_run: "--gpus-per-run <n>", runs_per_gpu: "--runs-per-gpu <n>" };

export function addGpuFlags(command: Command): () => Record<string, unknown> {
  return addFlags(command, gpuPlacing, GPU_FLAGS);
}

export function addLocalFlags(command: Command): () => Record<string, unknown> {
  return addFlags(command, localPlacing, {
    jobs: "--jobs <n>",
    ...GPU_FLAGS,
    max_cost_usd: "--max-cost <usd>",
    on_finish: "--on-finish <command>",
  });
}

export function addPlacingFlags(command: Command, addLocal = addLocalFlags): () => Record<string, unknown> {
  const local = addLocal(command);
  const where = addFlags(command, placing, { on: "--on <where>" });
  const slurm = addFlags(command.optionsGroup("With --on slurm (defaults: `slurm` in trialbook.yaml):"), placing, {
    partition: "--partition <name>",
    time: "--time <limit>",
    cpus_per_run: "--cpus-per-run <n>",
    mem: "--mem <size>",
    sbatch_args: "--sbatch-arg <arg>",
  });
  command.optionsGroup("Options:");
  return () => ({ ...local(), ...where(), ...slurm() });
}
