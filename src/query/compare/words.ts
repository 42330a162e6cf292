// A comparison in words and rounded numbers, for the terminal, pages and exported tables alike.

import type { Interval } from "../../stats/student";
import { clip, formatValue, fullValue, plural } from "../../text/format";
import type { ComparedCondition, Comparison, Estimate, Flips } from "./comparison";

export const NOTHING = "–";
const MOST_NAMED = 5;
/** Beyond these, an estimate of the sample needed says only that the difference is tiny. */
const LARGEST_ESTIMATE = { seed: 1000, instance: 100_000 };

export function settingOf({ settings }: ComparedCondition, name: string): string {
  return Object.hasOwn(settings, name) ? fullValue(settings[name] ?? null) : NOTHING;
}

export function conditionOf({ conditions }: Comparison, id: string | null): ComparedCondition | undefined {
  return conditions.find(({ condition }) => condition === id);
}

export function labelsOf(comparison: Comparison, ids: string[]): string[] {
  return ids.map((id) => clip(conditionOf(comparison, id)?.label ?? id, 200));
}

export function formatP(p: number | null): string {
  if (p === null) return NOTHING;
  // Near the threshold, two digits could round a p across it.
  return p < 0.0001 ? "< 0.0001" : p.toPrecision(Math.abs(p - 0.05) < 0.001 ? 4 : 2);
}

/** Writes one metric's numbers with the same decimals: enough for two digits of its typical deviation. */
export class Rounding {
  private readonly decimals: number;

  constructor({ conditions }: Comparison, metric: string) {
    const spreads = conditions.flatMap((row) => row.metrics[metric]?.sd || []).sort((a, b) => a - b);
    this.decimals = Math.max(0, 1 - Math.floor(Math.log10(spreads[(spreads.length - 1) >> 1] ?? 0)));
  }

  number(value: number | null): string {
    if (value === null) return NOTHING;
    if (this.decimals > 8 || Math.abs(value) >= 1e9) return formatValue(value);
    const isLost = value !== 0 && Math.abs(value) < 10 ** -this.decimals;
    return isLost ? formatValue(Number(value.toPrecision(2))) : value.toFixed(this.decimals);
  }

  interval(ci95: Interval | null): string {
    return ci95 ? `[${this.number(ci95[0])}, ${this.number(ci95[1])}]` : NOTHING;
  }

  /** The mean, and half the width of its interval. */
  margin({ mean, ci95 }: Estimate): string {
    return this.number(mean) + (ci95 ? ` ± ${this.number((ci95[1] - ci95[0]) / 2)}` : "");
  }

  change({ vs_baseline: gap }: Estimate): string {
    if (!gap) return NOTHING;
    const signed = `${gap.difference > 0 ? "+" : ""}${this.number(gap.difference)}`;
    return gap.ci95 ? `${signed} ${this.interval(gap.ci95)}` : signed;
  }
}

export function describeMetric({ metric, goal, at }: Comparison): string {
  return `${metric}${at ? ` at ${at}` : ""}, ${goal === "max" ? "higher" : "lower"} is better`;
}

function whatWouldSettle({ replicates_needed, instances_needed, unit }: Comparison): string {
  const needed = replicates_needed ?? instances_needed;
  if (needed === null) return "";
  const things = unit === "seed" ? "replicates each" : "instances";
  return needed > LARGEST_ESTIMATE[unit]
    ? ` The closest are so near that it would take over ${LARGEST_ESTIMATE[unit].toLocaleString("en-US")} ${things}.`
    : ` About ${needed.toLocaleString("en-US")} ${things} would likely settle it, counting those so far.`;
}

export function verdictLines(comparison: Comparison): [headline: string, reason: string] {
  const { conditions, contenders, winner, unit } = comparison;
  const best = conditionOf(comparison, winner);
  if (best) {
    const rivals = conditions.filter(({ p }) => p !== null);
    const weakest = formatP(rivals.reduce((most, { p }) => Math.max(most, p as number), 0));
    const whom = rivals.length === 1 ? "the other condition" : `each of the ${rivals.length} other conditions`;
    const p = `${rivals.length > 1 ? "largest " : ""}p ${weakest.startsWith("<") ? "" : "= "}${weakest}`;
    return [`Winner: ${clip(best.label, 200)}.`, `It beats ${whom} in a two-sided t test over ${unit}s (${p}).`];
  }
  if (contenders.length < 2) {
    const some = conditions.some(({ n }) => n > 0) ? "Only one" : "No";
    return ["Undecided.", `${some} condition has a value, and a verdict needs two.`];
  }
  const named = labelsOf(comparison, contenders.slice(0, MOST_NAMED));
  const rest = contenders.length > MOST_NAMED ? `; and ${contenders.length - MOST_NAMED} more` : "";
  return [
    `Undecided between ${plural(contenders.length, "condition")}.`,
    `Still in contention: ${named.join("; ")}${rest}.${whatWouldSettle(comparison)}`,
  ];
}

/** The words that mark a row: winner, leader or contender, and baseline. */
export function marksOf(comparison: Comparison): (row: ComparedCondition) => string[] {
  const { winner, baseline, conditions } = comparison;
  const contenders = new Set(comparison.contenders.length > 1 ? comparison.contenders : []);
  return (row) => [
    ...(row.condition === winner ? ["winner"] : []),
    ...(contenders.has(row.condition) ? [row === conditions[0] && row.n > 0 ? "leader" : "contender"] : []),
    ...(row.condition === baseline ? ["baseline"] : []),
  ];
}

export function describeFlips(comparison: Comparison, { metric, leader, rival, better, worse, same }: Flips): string {
  const [ours, theirs] = labelsOf(comparison, [leader, rival]);
  return `By ${metric}, ${ours} is better than ${theirs} on ${plural(better, "instance")}, worse on ${worse} and level on ${same}.`;
}
