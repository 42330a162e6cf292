// Slices in words and rounded numbers, for the terminal and the page.
import { clip, plural } from "../../text/format";
import type { Comparison, Slices } from "./comparison";
import { formatP, labelsOf, Rounding, reachOf } from "./words";

export function describeSlices(comparison: Comparison, { key, metric, leader, rival, tests }: Slices): string {
  const [ours, theirs] = labelsOf(comparison, [leader, rival]);
  return `${metric} by ${key}: the leader (${ours}) against its rival (${theirs}). Each p and interval allows for ${plural(tests, "test")}.`;
}

/** The headings, and a row for each slice. */
export function sliceRows({ key, metric, slices }: Slices): string[][] {
  const reaches = slices.map(({ ci95 }) => ({ metrics: { [metric]: { sd: reachOf(ci95) } } }));
  const rounding = new Rounding({ conditions: reaches }, metric);
  return [
    [key, "instances", "leader", "rival", "difference", "95% interval", "p", "the leader is"],
    ...slices.map(({ value, n, leader, rival, difference, ci95, p, outcome }) => [
      clip(value ?? "(none)", 60),
      String(n),
      ...[leader, rival, difference].map((number) => rounding.number(number, reachOf(ci95))),
      rounding.interval(ci95),
      formatP(p),
      outcome,
    ]),
  ];
}
