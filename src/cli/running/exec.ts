import type { Command } from "commander";
import { perform } from "../../app/operation";
import { execCommand } from "../../app/running/exec";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { runInForeground } from "./foreground";
import { addGpuFlags } from "./placing";

export function define(command: Command): void {
  const input = addFlags(command, execCommand.input, {
    name: "--name <name>",
    typed_params: "--set <name=value>",
    seed: "--seed <n>",
    patterns: "--pattern <regex>",
    auto: "--auto",
    mlflow: "--mlflow",
    mlflow_split: "--mlflow-split",
    tensorboard: "--tensorboard",
    wandb: "--wandb",
  });
  const gpus = addGpuFlags(command);
  withExamples(
    withPlaces(command),
    "trialbook exec --auto -- python train.py",
    String.raw`trialbook exec --pattern 'loss=(?<loss>\S+)' -- python train.py --lr 0.1`,
  )
    .argument("<command...>", "the program and its arguments, after --")
    .passThroughOptions()
    .action(async (argv: string[]) => {
      const caller = new CommandCaller(command);
      caller.runBatch = (batch) => runInForeground(caller, batch, {});
      await perform(execCommand, caller, { argv, ...input(), ...gpus() });
    });
}
