// A comparison in words and rounded numbers, for the terminal, pages and exported tables alike.

import type { TestRule } from "../../stats/contrast";
import type { Interval } from "../../stats/student";
import { clip, formatDigits, formatValue, fullValue, plural, USUAL_DIGITS } from "../../text/format";
import type { ComparedCondition, Comparison, Estimate, Flips } from "./comparison";

export const NOTHING = "–";
const MOST_NAMED = 5;
/** Beyond these, an estimate of the sample needed says only that the difference is tiny. */
const LARGEST_ESTIMATE = { seed: 1000, instance: 100_000 };

/** What `n` counts. */
export const unitWord = ({ unit, cluster }: Comparison): string => (cluster && unit === "instance" ? "cluster" : unit);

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

/** Half an interval's width. */
export const reachOf = (ci95: Interval | null): number | null => ci95 && (ci95[1] - ci95[0]) / 2;

const powerOf = (value: number): number => Math.floor(Math.log10(Math.abs(value)));
/** For two digits of it. Infinite for zero. */
const decimalsFor = (spread: number): number => 1 - powerOf(spread);
const MOST_DECIMALS = 8;
/** A spread that asks for more significant digits than these is the rounding of floats. */
const MOST_DIGITS = 13;

/** Writes one metric's numbers with the decimals of its typical deviation, and more where a number's own spread is smaller. */
export class Rounding {
  private readonly decimals: number;

  constructor({ conditions }: { conditions: { metrics: Record<string, Pick<Estimate, "sd">> }[] }, metric: string) {
    const spreads = conditions.flatMap((row) => row.metrics[metric]?.sd || []).sort((a, b) => a - b);
    this.decimals = Math.max(0, decimalsFor(spreads[(spreads.length - 1) >> 1] ?? 0));
  }

  /** `spread` is the value's own deviation, or the reach of its interval. With none, it keeps the usual digits. */
  number(value: number | null, spread: number | null = null): string {
    if (value === null) return NOTHING;
    const own = decimalsFor(spread ?? 0);
    const digits = own + powerOf(value) + 1;
    const hasSpread = digits <= MOST_DIGITS;
    const decimals = hasSpread ? Math.max(own, this.decimals) : this.decimals;
    const loose = formatDigits(value, hasSpread ? Math.max(digits, USUAL_DIGITS) : USUAL_DIGITS);
    if (decimals > MOST_DECIMALS || Math.abs(value) >= 1e9) return loose;
    const fixed = value.toFixed(decimals);
    if (!hasSpread) return Math.abs(Number(fixed) - value) > Math.abs(Number(loose) - value) ? loose : fixed;
    const isLost = value !== 0 && Math.abs(value) < 10 ** -decimals;
    return isLost ? formatDigits(value, 2) : fixed;
  }

  interval(ci95: Interval | null, spread = reachOf(ci95)): string {
    return ci95 ? `[${this.number(ci95[0], spread)}, ${this.number(ci95[1], spread)}]` : NOTHING;
  }

  /** The mean, and half the width of its interval. */
  margin({ mean, sd, ci95 }: Estimate): string {
    return this.number(mean, sd) + (ci95 ? ` ± ${this.number(reachOf(ci95), sd)}` : "");
  }

  /** A difference with its sign, and its interval. */
  change(gap: { difference: number; ci95: Interval | null } | null): string {
    if (!gap) return NOTHING;
    const signed = `${gap.difference > 0 ? "+" : ""}${this.number(gap.difference, reachOf(gap.ci95))}`;
    return gap.ci95 ? `${signed} ${this.interval(gap.ci95)}` : signed;
  }
}

export function describeMetric({ metric, goal, at }: Comparison): string {
  return `${metric}${at ? ` at ${at}` : ""}, ${goal === "max" ? "higher" : "lower"} is better`;
}

function whatWouldSettle(comparison: Comparison): string {
  const { replicates_needed, instances_needed, unit } = comparison;
  const needed = replicates_needed ?? instances_needed;
  if (needed === null) return "";
  const things = unit === "seed" ? "replicates each" : `${unitWord(comparison)}s`;
  return needed > LARGEST_ESTIMATE[unit]
    ? ` The closest are so near that it would take over ${LARGEST_ESTIMATE[unit].toLocaleString("en-US")} ${things}.`
    : ` About ${needed.toLocaleString("en-US")} ${things} would likely settle it, counting those so far.`;
}

const RULE_WORDS: Record<TestRule, string> = { fixed: "a two-sided t test", anytime: "an anytime-valid t test" };

function listed(comparison: Comparison, ids: string[]): string {
  const rest = ids.length > MOST_NAMED ? `; and ${ids.length - MOST_NAMED} more` : "";
  return `${labelsOf(comparison, ids.slice(0, MOST_NAMED)).join("; ")}${rest}`;
}

function whyItWins(comparison: Comparison): string {
  const [{ conditions, winner, rule }, unit] = [comparison, unitWord(comparison)];
  const defeats = conditions.flatMap(({ beaten_by }) => beaten_by ?? []);
  const weakest = formatP(defeats.reduce((most, { p }) => Math.max(most, p), 0));
  const whom = defeats.length === 1 ? "the other condition" : `each of the ${defeats.length} other conditions`;
  const p = `${defeats.length > 1 ? "largest " : ""}p ${weakest.startsWith("<") ? "" : "= "}${weakest}`;
  const isDirect = defeats.every(({ condition }) => condition === winner);
  const claim = isDirect ? `It beats ${whom}` : `It alone is unbeaten: ${whom} lost to it or to another`;
  return `${claim} in ${RULE_WORDS[rule]} over ${unit}s (${p}).`;
}

export function verdictLines(comparison: Comparison): [headline: string, reason: string] {
  const { conditions, contenders, untested, winner, outcome, margin, rule } = comparison;
  const unit = unitWord(comparison);
  const best = conditionOf(comparison, winner);
  if (best) return [`Winner: ${clip(best.label, 200)}.`, whyItWins(comparison)];
  if (outcome === "equivalent") {
    return [
      `Equivalent: ${plural(contenders.length, "condition")} lie within ${formatValue(margin)} of each other.`,
      `They are ${listed(comparison, contenders)}. That is shown by ${RULE_WORDS[rule]} over ${unit}s.`,
    ];
  }
  if (contenders.length + untested.length < 2) {
    const some = contenders.length + untested.length > 0 ? "Only one" : "No";
    const has = conditions.some(({ standing }) => standing === "failing") ? "runs reliably" : "has a value";
    const isAlone = !conditions.some(({ beaten_by }) => beaten_by);
    return ["Undecided.", isAlone ? `${some} condition ${has}, and a verdict needs two.` : "Some have not run yet."];
  }
  const isEqual =
    contenders.length > 1 &&
    untested.length === 0 &&
    conditions.slice(1).every((row) => row.standing !== "contender" || (row.difference === 0 && row.p === null));
  const sentences = [
    contenders.length > 0 && `Still in contention: ${listed(comparison, contenders)}.`,
    isEqual && conditions.every(({ pending }) => pending === 0) && "Their values are equal.",
    untested.length > 0 && `Untested, with one ${unit} each: ${listed(comparison, untested)}.`,
    rule === "anytime" && "The rule is the anytime-valid one, so more runs may be added.",
  ];
  const between = contenders.length > 1 ? ` between ${plural(contenders.length, "condition")}` : "";
  const unknown =
    untested.length > 0 ? `${between ? ", with" : ":"} ${plural(untested.length, "condition")} untested` : "";
  return [`Undecided${between}${unknown}.`, sentences.filter(Boolean).join(" ") + whatWouldSettle(comparison)];
}

/** The words that mark a row, such as winner, leader, contender, untested and baseline. */
export function marksOf(comparison: Comparison): (row: ComparedCondition) => string[] {
  const { winner, baseline, conditions, outcome, untested } = comparison;
  const contenders = new Set(comparison.contenders.length + untested.length > 1 ? comparison.contenders : []);
  const place = (row: ComparedCondition): string | false => {
    if (row.condition === winner) return "winner";
    if (row.standing === "failing" || row.standing === "untested") return conditions.length > 1 && row.standing;
    if (!contenders.has(row.condition)) return false;
    return outcome === "equivalent" ? outcome : row === conditions[0] && row.n > 0 ? "leader" : "contender";
  };
  return (row) => [place(row), row.condition === baseline && "baseline"].filter((mark) => mark !== false);
}

export function describeFlips(comparison: Comparison, { metric, leader, rival, better, worse, same }: Flips): string {
  const [ours, theirs] = labelsOf(comparison, [leader, rival]);
  return `By ${metric}, ${ours} is better than ${theirs} on ${plural(better, "instance")}, worse on ${worse} and level on ${same}.`;
}

/** For a metric that rests on another number of values than its row's `n` says. */
export function ownCount(row: ComparedCondition, name: string): string {
  const { n } = row.metrics[name] as Estimate;
  return n === row.n || n === 0 ? "" : ` (n = ${n})`;
}
