// The columns of a comparison's table after its params, for the terminal and pages.
import type { ComparedCondition, Comparison, Estimate } from "./comparison";
import { formatP, NOTHING, ownCount, Rounding, unitWord } from "./words";

export type ComparisonColumn = [heading: string, cell: (row: ComparedCondition) => string];

function metricColumns(
  comparison: Comparison,
  name: string,
): Record<"margin" | "spread" | "change", ComparisonColumn[]> {
  const rounding = new Rounding(comparison, name);
  const of = (row: ComparedCondition): Estimate => row.metrics[name] as Estimate;
  const change: ComparisonColumn = [
    `Δ ${name}`,
    (row) => (row.condition === comparison.baseline ? "baseline" : rounding.change(of(row).vs_baseline)),
  ];
  return {
    margin: [[`${name} ± 95% CI`, (row) => rounding.margin(of(row)) + ownCount(row, name)]],
    spread: [
      [name, (row) => rounding.number(of(row).mean, of(row).sd)],
      ["sd", (row) => rounding.number(of(row).sd, of(row).sd)],
      ["95% interval", (row) => rounding.interval(of(row).ci95, of(row).sd)],
    ],
    change: comparison.baseline ? [change] : [],
  };
}

/** The second column is the mean that decides. */
export function columnsOf(comparison: Comparison): ComparisonColumn[] {
  const { metrics, unit, conditions } = comparison;
  const [first, ...further] = metrics.map(({ name }) => metricColumns(comparison, name));
  const test: ComparisonColumn = [
    "test",
    (row) => (row.test === "paired" ? `paired (${row.n_pairs})` : (row.test ?? NOTHING)),
  ];
  const counts = (["failed", "pending"] as const)
    .filter((key) => key === "failed" || conditions.some((row) => row[key] > 0))
    .map((key): ComparisonColumn => [key, (row) => String(row[key])]);
  return [
    [unit === "seed" ? "n" : `${unitWord(comparison)}s`, ({ n }) => String(n)],
    ...(first?.spread ?? []),
    ...(first?.change ?? []),
    ["p vs leader", ({ p }) => formatP(p)],
    test,
    ...further.flatMap(({ margin, change }) => [...margin, ...change]),
    ...counts,
  ];
}
