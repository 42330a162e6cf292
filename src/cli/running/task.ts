// What each task of a Slurm array runs.
import type { Command } from "commander";
import { runTask } from "../../runner/slurm/task";
import { findBatch } from "../../runs/find";
import { integer, withPlaces } from "../command";
import { homeOf } from "../places";

export function define(command: Command): void {
  withPlaces(command)
    .argument("<batch>")
    .argument("<first>", "the index in the batch of the array's first task", integer(0))
    .action(async (id: string, first: number) => {
      const home = homeOf(command);
      process.exitCode = (await runTask(home, findBatch(home, id), first, process.env)) ? 0 : 1;
    });
}
