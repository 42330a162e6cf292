// A comparison in the terminal.

import { columnsOf } from "../../query/compare/columns";
import type { Comparison, Flips } from "../../query/compare/comparison";
import { describeSlices, sliceRows } from "../../query/compare/slice-words";
import { describeFlips, describeMetric, marksOf, settingOf, verdictLines } from "../../query/compare/words";
import { columnsApart } from "../../text/apart";
import { clip, formatValue, plural, shortId } from "../../text/format";
import { printable, stdout, table } from "../output";

function printTable(comparison: Comparison): void {
  const { varying, conditions, experiment, winner } = comparison;
  const [columns, marks] = [columnsOf(comparison), marksOf(comparison)];
  const head = ["condition", ...varying, ...columns.map(([heading]) => heading)];
  const settings = columnsApart(
    conditions.map((row) => varying.map((name) => settingOf(row, name))),
    40,
  );
  const rows = conditions.map((row, at) => [
    row.condition.slice(0, 8),
    ...(settings[at] as string[]),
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

export function printComparison(comparison: Comparison): void {
  printTable(comparison);
  for (const note of comparison.notes) stdout.line(`Note: ${printable(note)}`);
  if (comparison.slices) {
    stdout.line(`\n${printable(describeSlices(comparison, comparison.slices))}`);
    stdout.write(table(sliceRows(comparison.slices).map((cells) => cells.map(printable))));
  }
  if (comparison.flips) printFlips(comparison, comparison.flips);
}
