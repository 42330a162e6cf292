import type { Command } from "commander";
import { planCommand } from "../../runner/planning/plan-command";
import { submitBatch } from "../../runner/planning/submit";
import { repeatable, withExamples, withPlaces } from "../command";
import { homeOf, optionalProject } from "../places";
import { runInForeground } from "./foreground";

interface Flags {
  name?: string;
  set?: string[];
  pattern?: string[];
  mlflow?: boolean;
}

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    String.raw`trialbook exec --pattern 'loss=(?<loss>\S+)' -- python train.py --lr 0.1`,
  )
    .argument("<command...>", "the program and its arguments, after --")
    .option("--name <name>", "what to file the run under (default: the script's name)")
    .option("--set <name=value>", "a param to record with it; repeatable", repeatable)
    .option("--pattern <regex>", "named groups become metrics, and `step` their step; repeatable", repeatable)
    .option("--mlflow", "record what the command logs with MLflow")
    .passThroughOptions()
    .action(async (argv: string[], { name, set = [], pattern = [], mlflow = false }: Flags) => {
      const project = optionalProject(command);
      const home = homeOf(command, project);
      const request = {
        argv,
        cwd: process.cwd(),
        project: project?.name ?? null,
        name,
        assignments: set,
        patterns: pattern,
        mlflow,
      };
      const plan = await planCommand(home, request, process.env);
      process.exitCode = (await runInForeground(home, await submitBatch(home, plan), {})).code;
    });
}
