import { type Command, Option } from "commander";
import { columnsOf } from "../../query/compare/columns";
import { compare } from "../../query/compare/compare";
import type { CompareRequest, Comparison, Flips } from "../../query/compare/comparison";
import type { TableFormat } from "../../query/compare/export";
import { describeFlips, describeMetric, marksOf, settingOf, verdictLines } from "../../query/compare/words";
import { clip, formatValue, plural, shortId } from "../../text/format";
import { repeatable, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { optionalProject } from "../places";
import { openIndex } from "../runs/open-index";

interface Flags extends CompareRequest {
  format?: TableFormat;
  json?: boolean;
}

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
  withExamples(
    withPlaces(command),
    "trialbook compare spirals",
    "trialbook compare spirals --metric test_acc --at 'max(val_acc)' --baseline 'params.lr = 0.01'",
    "trialbook compare dilemma --instances",
    "trialbook compare spirals --format latex > table.tex",
  )
    .argument("[id]", "the experiment (default: all that --where matches, or the one that ran last)")
    .option("--metric <name>", "NAME, max(NAME) or min(NAME); repeatable, and the first decides", repeatable)
    .addOption(new Option("--goal <way>", "which way the first metric is better").choices(["min", "max"]))
    .option("--where <filter>", "compare only the runs that match")
    .option("--baseline <filter>", 'give differences from one condition: a filter, an experiment\'s id, or "parent"')
    .option("--source <which>", '"newest" (the default), "all", "pooled", or the start of a source\'s hash')
    .option("--at <step>", "read the metrics at the step of max(NAME) or min(NAME)")
    .option("--instances", "list the instances that flipped between the leader and the baseline or runner-up")
    .addOption(new Option("--against <condition>", "with --instances: the leader's rival").implies({ instances: true }))
    .addOption(
      new Option("--format <format>", "write the table alone")
        .choices(["csv", "md", "latex"])
        .conflicts(["json", "instances"]),
    )
    .option("--json", "print what GET /api/v1/compare returns")
    .action(async (experiment: string | undefined, flags: Flags) => {
      const project = optionalProject(command);
      using index = openIndex(command, project);
      const comparison = await compare({ index, project, env: process.env }, { ...flags, experiment });
      if (flags.json) return printJson(comparison);
      if (flags.format)
        stdout.write((await import("../../query/compare/export")).exportTable(comparison, flags.format));
      else printTable(comparison);
      for (const note of comparison.notes) (flags.format ? stderr : stdout).line(`Note: ${printable(note)}`);
      if (comparison.flips) printFlips(comparison, comparison.flips);
    });
}
