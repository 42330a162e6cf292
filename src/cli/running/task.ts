// What each task of a Slurm array runs.
import type { Command } from "commander";
import { runTask } from "../../runner/slurm/task";
import { findBatch } from "../../runs/find";
import { CommandCaller } from "../caller";
import { integer, withPlaces } from "../command";
import { chooserOf, finishBatch } from "./foreground";

export function define(command: Command): void {
  withPlaces(command)
    .argument("<batch>")
    .argument("<first>", "the index in the batch of the array's first task", integer(0))
    .action(async (id: string, first: number) => {
      const { home } = new CommandCaller(command);
      const batch = findBatch(home, id);
      process.exitCode = (await runTask(home, batch, first, process.env, (await chooserOf(home, batch))?.hearMetric))
        ? 0
        : 1;
      await finishBatch(home, id);
    });
}
