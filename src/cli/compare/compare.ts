import { type Command, Option } from "commander";
import { compareConditions, exportComparison } from "../../app/compare/compare";
import { perform } from "../../app/operation";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printJson, stdout } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";
import { printComparison } from "./print";

const styling = (flags: string): Option => new Option(flags).implies({ format: "md" }).conflicts("json");

export function define(command: Command): void {
  const input = addFlags(command, exportComparison.input, {
    metric: "--metric <name>",
    goal: "--goal <way>",
    where: "--where <filter>",
    baseline: "--baseline <filter>",
    source: "--source <which>",
    at: "--at <step>",
    rule: "--rule <rule>",
    margin: "--margin <d>",
    batch: "--batch <batch>",
    by: "--by <field>",
    seed_from: "--seed-from <field>",
    slice: new Option("--slice <key>").conflicts("format"),
    cluster: "--cluster <key>",
    instances: "--instances",
    against: "--against <condition>",
    columns: styling("--columns <names>"),
    label: styling("--label <name=text>"),
    digits: styling("--digits <n>"),
    spread: styling("--spread <kind>"),
    format: new Option("--format <format>").conflicts(["json", "instances", "against"]),
  });
  withExamples(
    withPlaces(command),
    "trialbook compare spirals",
    "trialbook compare spirals --metric test_acc --at 'max(val_acc)' --baseline 'params.lr = 0.01'",
    "trialbook compare dilemma --instances",
    "trialbook compare spirals --format latex --columns lr,accuracy --label 'lr=Learning rate' --spread sd > table.tex",
  )
    .addArgument(new ExperimentArgument("[id]", compareConditions.input.shape.experiment.description))
    .option("--json", "print what GET /api/v1/compare returns")
    .action(
      async (
        experiment: string | undefined,
        flags: { format?: string; json?: boolean; against?: string; slice?: string },
      ) => {
        using caller = new IndexedCommandCaller(command);
        const request = { experiment, ...(flags.against && !flags.slice && { instances: true }), ...input() };
        if (flags.format) return stdout.write(String((await perform(exportComparison, caller, request)).text));
        const comparison = await perform(compareConditions, caller, request);
        if (flags.json) return printJson(comparison);
        printComparison(comparison);
      },
    );
}
