// What Slurm runs between the waves of a growing batch.
import type { Command } from "commander";
import { steerOnSlurm } from "../../app/steering/waves";
import { findBatch } from "../../runs/find";
import { CommandCaller } from "../caller";
import { withPlaces } from "../command";
import { stderr } from "../output";

export function define(command: Command): void {
  withPlaces(command)
    .argument("<batch>")
    .action(async (id: string) => {
      const { home, env } = new CommandCaller(command);
      await steerOnSlurm(home, findBatch(home, id), env, (output) => stderr.write(output));
    });
}
