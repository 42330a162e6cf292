// A gate's result in words, for the terminal, its page and a pull request.
import { formatValue } from "../../text/format";
import { markdownTable, markdownText } from "../compare/markup";
import { NOTHING } from "../compare/words";
import type { GateResult } from "./result";

export function gateHeadline({ outcome, experiment, against: { ref, commit } }: GateResult): string {
  const name = commit.startsWith(ref) ? commit.slice(0, 8) : `${ref} (${commit.slice(0, 8)})`;
  return outcome === "undecided"
    ? `${experiment} is undecided against ${name}.`
    : `${experiment} is ${outcome} than ${name}.`;
}

const signed = (value: number): string => `${value > 0 ? "+" : ""}${formatValue(Number(value.toPrecision(3)))}`;

/** The heading and one row, or nothing if no seed has a value on both sides. */
export function gateRows({ metric, goal, n, tree, baseline, difference, bounds, against }: GateResult): string[][] {
  if (difference === null) return [];
  const ref = against.commit.startsWith(against.ref) ? against.commit.slice(0, 8) : against.ref;
  return [
    ["metric", ref, "work tree", "difference", "95% bounds", "seeds"],
    [
      `${metric} (${goal === "max" ? "higher" : "lower"} is better)`,
      formatValue(baseline.mean),
      formatValue(tree.mean),
      signed(difference),
      bounds?.map(signed).join(" to ") ?? NOTHING,
      String(n),
    ],
  ];
}

export function gateMarkdown(result: GateResult): string {
  const rows = gateRows(result).map((cells) => cells.map(markdownText));
  const blocks = [
    `**${markdownText(gateHeadline(result))}** ${markdownText(result.reason)}\n`,
    rows[0] ? markdownTable({ rows, numeric: rows[0].map((_, at) => at > 0) }) : "",
    result.notes.map((note) => `- ${markdownText(note)}\n`).join(""),
  ];
  return blocks.filter(Boolean).join("\n");
}
