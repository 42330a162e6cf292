import { type Command, Option } from "commander";
import { compareConditions, exportComparison } from "../../app/compare/compare";
import { perform } from "../../app/operation";
import { columnsOf } from "../../query/compare/columns";
import type { Comparison, Flips } from "../../query/compare/comparison";
import { describeFlips, describeMetric, marksOf, settingOf, verdictLines } from "../../query/compare/words";
import { clip, formatValue, plural, shortId } from "../../text/format";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stdout, table } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";

function printTable(comparison: Comparison): void {
  const { varying, conditions, experiment, winner } = comparison;
  const [columns, marks] = [columnsOf(comparison, "full"), marksOf(comparison)];
  const head = ["condition", ...varying, ...columns.map(([heading]) => heading)];
  const rows = conditions.map((row) => [
    row.condition.slice(0, 8),
    ...varying.map((name) => clip(settingOf(row, name), 40)),
    ...columns.map(([, cell]) => cell(row)),
    marks(row).join(", "),
  ]);
  const title = `${experiment ? `${experiment}: ` : ""}${plural(conditions.length, "condition")} by ${describeMetric(comparison)}`;
  const [headline, reason] = verdictLines(comparison).map(printable) as [string, string];
  stdout.line(`${printable(title)}\n`);
  stdout.line(table([head, ...rows].map((cells) => cells.map(printable))));
  stdout.line(`${stdout.paint(winner ? "green" : "yellow", headline)} ${reason}`);
}

function printFlips(comparison: Comparison, flips: Flips): void {
  const rows = flips.instances.map(({ id, better, leader, rival }) => [
    printable(clip(id, 60)),
    better ? "better" : "worse",
    ...[leader, rival].flatMap(({ score, run }) => [formatValue(score), shortId(run)]),
  ]);
  stdout.line(`\n${printable(describeFlips(comparison, flips))}`);
  if (rows.length > 0) stdout.write(table([["instance", "leader is", "leader", "in run", "rival", "in run"], ...rows]));
}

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
    instances: "--instances",
    against: new Option("--against <condition>").implies({ instances: true }),
    format: new Option("--format <format>").conflicts(["json", "instances"]),
  });
  withExamples(
    withPlaces(command),
    "trialbook compare spirals",
    "trialbook compare spirals --metric test_acc --at 'max(val_acc)' --baseline 'params.lr = 0.01'",
    "trialbook compare dilemma --instances",
    "trialbook compare spirals --format latex > table.tex",
  )
    .addArgument(new ExperimentArgument("[id]", compareConditions.input.shape.experiment.description))
    .option("--json", "print what GET /api/v1/compare returns")
    .action(async (experiment: string | undefined, flags: { format?: string; json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const request = { experiment, ...input() };
      if (flags.format) return stdout.write(String((await perform(exportComparison, caller, request)).text));
      const comparison = await perform(compareConditions, caller, request);
      if (flags.json) return printJson(comparison);
      printTable(comparison);
      for (const note of comparison.notes) stdout.line(`Note: ${printable(note)}`);
      if (comparison.flips) printFlips(comparison, comparison.flips);
    });
}
