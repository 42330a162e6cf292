// Which of some samples is best, if any is. The winner must beat each of the others, so no correction is needed.
import { anytimeBoundary, findingOf } from "./anytime";
import {
  type Contrast,
  contrast,
  FEWEST_PAIRS,
  LEVELS,
  pairsIn,
  type Sample,
  type TestRule,
  type Unit,
} from "./contrast";
import { valuesOf } from "./numbered";
import { ALPHA, type Interval, pairsToDetect } from "./student";
import { type Goal, meanOf } from "./summary";

/** `untested` has one value and `empty` has none. `failing` loses too many seeds to be judged by the rest. */
export type Fate = "contender" | "untested" | "beaten" | "failing" | "empty";

export interface Standing {
  /** Its place among the samples that were given. */
  index: number;
  /** This sample less the leader. Null for the leader, and for an empty sample. */
  contrast: Contrast | null;
  fate: Fate;
  /** The sample that beats it. Under the fixed rule that is the leader. */
  beatenBy?: { index: number; p: number };
}

/** `equivalent`: the contenders are shown to lie within the margin of each other. */
export type Conclusion = "winner" | "equivalent" | "undecided";

export interface Judgement {
  /** The leader first, then by mean. Those that are out of a race come after those in it, and empty samples last. */
  standings: Standing[];
  outcome: Conclusion;
}

/** The seeds on which a sample's runs gave a value, and those on which they ended without one. */
export interface SeedRecord {
  scored: readonly string[];
  lost: readonly string[];
}

export interface JudgeRules {
  rule?: TestRule;
  margin?: number;
  /** For each sample. Under the anytime rule, lost seeds count against it. */
  seeds?: readonly SeedRecord[];
}

/** A sample is failing once it has lost this many seeds, if they are this share of all that it has had. */
export const MOST_LOST = 3;
const FAILING_SHARE = 0.2;

export const isFailing = (lost: number, scored: number): boolean =>
  lost >= MOST_LOST && lost >= FAILING_SHARE * (lost + scored);

/** A seed that defeats every sample is held against none that has a value. */
export function failingAmong(records: readonly SeedRecord[]): boolean[] {
  const possible = new Set(records.flatMap(({ scored }) => scored));
  return records.map(({ scored, lost }) => {
    const own = lost.filter((seed) => scored.length === 0 || possible.has(seed)).length;
    return isFailing(own, scored.length);
  });
}

class Court {
  private readonly sign: number;
  readonly rule: TestRule;

  constructor(
    private readonly samples: readonly Sample[],
    goal: Goal,
    private readonly unit: Unit,
    private readonly rules: JudgeRules,
  ) {
    this.sign = goal === "max" ? 1 : -1;
    this.rule = rules.rule ?? "fixed";
  }

  /** Best mean first, and empty samples last. */
  ranking(): number[] {
    return this.samples
      .map((sample, index) => ({ index, empty: sample.size === 0, merit: this.sign * meanOf(valuesOf(sample)) }))
      .sort((a, b) => Number(a.empty) - Number(b.empty) || b.merit - a.merit || 0)
      .map(({ index }) => index);
  }

  gap(a: number, b: number): Contrast | null {
    return contrast(this.of(a), this.of(b), this.unit, this.rule);
  }

  /** The p by which `a` beats `b`, if it does. On the keys that they share, the better mean may be the worse. */
  victory(a: number, b: number): number | undefined {
    const gap = contrast(this.withLosses(a, b), this.of(b), this.unit, this.rule);
    return gap?.p != null && gap.p < ALPHA && this.sign * gap.difference > 0 ? gap.p : undefined;
  }

  areEquivalent(a: number, b: number): boolean {
    const { margin } = this.rules;
    return margin !== undefined && findingOf(this.bounds(a, b), margin) === "equivalent";
  }

  private of(index: number): Sample {
    return this.samples[index] as Sample;
  }

  /** Where `a` lost a seed that `b` did not, it counts as worse by the widest gap between them on any other. */
  private withLosses(a: number, b: number): Sample {
    const [own, other] = [this.of(a), this.of(b)];
    const counts = this.rule === "anytime" && this.unit === "seed";
    const lost = (counts && this.rules.seeds?.[a]?.lost.filter((seed) => other.has(seed))) || [];
    if (lost.length === 0) return own;
    const [ofA, ofB] = pairsIn(own, other);
    const widest = ofA.reduce((most, value, at) => Math.max(most, Math.abs(value - (ofB[at] as number))), 0);
    return new Map([...own, ...lost.map((seed) => [seed, (other.get(seed) as number) - this.sign * widest] as const)]);
  }

  /** Samples that agree on every key have no interval. If their values are few, such as pass and fail, that may be luck. */
  private bounds(a: number, b: number): Interval | null {
    const gap = this.gap(a, b);
    if (gap?.test !== "paired" || gap.difference !== 0 || gap.sd !== 0) return gap?.ci95 ?? null;
    const values = pairsIn(this.of(a), this.of(b))[0].toSorted((low, high) => low - high);
    const range = (values.at(-1) as number) - (values[0] as number);
    if (range === 0 || values.length <= FEWEST_PAIRS) return null;
    const reach = new Set(values).size === values.length ? 0 : range * (1 - ALPHA ** (1 / values.length));
    return [-reach, reach];
  }
}

const isIn = ({ fate }: Standing): boolean => fate === "contender" || fate === "untested";

/** Under the anytime rule a sample is out once any other beats it: it gets no more seeds to meet a later leader on. */
function standingsOf(court: Court, samples: readonly Sample[], records: readonly SeedRecord[] = []): Standing[] {
  const ranking = court.ranking();
  const failing = court.rule === "anytime" ? failingAmong(records) : [];
  const able = ranking.filter((index) => !failing[index] && (samples[index] as Sample).size > 1);
  const standingAgainst =
    (rivals: number[]) =>
    (index: number): Standing => {
      const { size } = samples[index] as Sample;
      if (failing[index] || size < 2)
        return { index, contrast: null, fate: failing[index] ? "failing" : size === 0 ? "empty" : "untested" };
      for (const rival of rivals) {
        const p = rival === index ? undefined : court.victory(rival, index);
        if (p !== undefined) return { index, contrast: null, fate: "beaten", beatenBy: { index: rival, p } };
      }
      return { index, contrast: null, fate: "contender" };
    };
  if (court.rule === "fixed") return ranking.map(standingAgainst(ranking.slice(0, 1)));
  const byAny = ranking.map(standingAgainst(able));
  // On different seeds, samples can beat each other in a ring.
  const isRing = able.length > 0 && !byAny.some(({ fate }) => fate === "contender");
  const standings = isRing ? ranking.map(standingAgainst([])) : byAny;
  const tier = (one: Standing): number => (isIn(one) ? 0 : ["beaten", "failing", "empty"].indexOf(one.fate) + 1);
  return standings.sort((a, b) => tier(a) - tier(b));
}

export function judge(samples: readonly Sample[], goal: Goal, unit: Unit, rules: JudgeRules = {}): Judgement {
  const court = new Court(samples, goal, unit, rules);
  const standings = standingsOf(court, samples, rules.seeds);
  const [leader, ...others] = standings;
  if (!leader) return { standings, outcome: "undecided" };
  for (const other of others) other.contrast = court.gap(other.index, leader.index);

  const open = standings.filter(isIn);
  const allNear = (some: Standing[]): boolean =>
    some.every((a, at) => some.slice(0, at).every((b) => court.areEquivalent(a.index, b.index)));
  if (open.length === 0 || !allNear(open)) return { standings, outcome: "undecided" };
  // A lead that is real, and shown to be too small to matter, wins nothing.
  for (const other of others) {
    if (other.fate !== "beaten" || !open.every(({ index }) => court.areEquivalent(other.index, index))) continue;
    open.push(Object.assign(other, { fate: "contender", beatenBy: undefined }));
  }
  if (open.length > 1) return { standings, outcome: "equivalent" };
  return { standings, outcome: others.some(({ fate }) => fate === "beaten") ? "winner" : "undecided" };
}

/** The normal quantile at 0.8. */
const FOUR_IN_FIVE = 0.8416;
const LARGEST_SIZE = 1e7;

/** The same as `pairsToDetect`, for one who looks after each pair. */
function pairsToDetectAnytime(effect: number, unit: Unit): number {
  let pairs = Math.max(3, Math.floor((3 / effect) ** 2));
  const suffices = (): boolean => anytimeBoundary(pairs, LEVELS[unit]) + FOUR_IN_FIVE <= effect * Math.sqrt(pairs);
  while (pairs < LARGEST_SIZE && !suffices()) pairs = Math.ceil(pairs * 1.05);
  return pairs;
}

/**
 * The sample size at which the leader would likely beat all its remaining rivals, were the differences and spreads seen
 * so far the true ones. Null if a rival could not be tested, or is exactly level.
 */
export function sizeNeeded({ standings }: Judgement, unit: Unit = "seed", rule: TestRule = "fixed"): number | null {
  const open = standings.filter(isIn).flatMap(({ contrast: gap }) => gap ?? []);
  if (open.length === 0 || open.some(({ p, difference }) => p === null || difference === 0)) return null;
  const effects = open.map(({ difference, sd }) => Math.abs(difference) / (sd as number));
  const least = effects.reduce((smallest, effect) => Math.min(smallest, effect));
  return rule === "fixed" ? pairsToDetect(least) : pairsToDetectAnytime(least, unit);
}
