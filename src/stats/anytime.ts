// A t test that stays valid however often one looks, and whenever one stops, with the intervals that match it.
// Its evidence is the likelihood ratio of the t statistic, averaged over a normal prior on the effect in standard
// deviations. With no true difference that is a fair bet, which ever reaches 1 / alpha with a chance of at most alpha.
import { ALPHA, type Interval, tCdf } from "./student";
import { meanOf, varianceOf } from "./summary";

export interface Level {
  /** With 2, the default, the two ends of an interval share `alpha`. With 1, each end has all of it. */
  sides?: 1 | 2;
  /** The chance of ever being wrong. 0.05 by default. */
  alpha?: number;
  /** The size of difference, in standard deviations, that is found soonest. It must not be chosen from the data. */
  effect?: number;
}

/** Seeds are dear, so a few of them should settle a large difference. */
const LARGE_EFFECT = Math.SQRT2;

function logEvidence(t: number, n: number, { sides = 2, effect = LARGE_EFFECT }: Level): number {
  const precision = effect ** -2;
  // The squared sum of the values over the sum of their squares, which is n where they are all equal.
  const agreement = n / (1 + (n - 1) / t ** 2);
  const rest = n + precision - agreement;
  const either = (Math.log(precision / (n + precision)) + n * Math.log((n + precision) / rest)) / 2;
  return sides === 2 ? either : either + Math.log(2 * tCdf(Math.sign(t) * Math.sqrt((n * agreement) / rest), n));
}

/** For the t statistic of `n` values. One-sided, it is against a mean of zero or less. */
export function anytimeP(t: number, n: number, level: Level = {}): number {
  return Math.min(1, Math.exp(-logEvidence(t, n, level)));
}

const boundaries = new Map<string, number>();

/** How many standard errors the mean of `n` values must lie from zero. Infinite while they are too few to show anything. */
export function anytimeBoundary(n: number, level: Level = {}): number {
  const { sides = 2, alpha = ALPHA, effect = LARGE_EFFECT } = level;
  const key = `${n} ${sides} ${alpha} ${effect}`;
  const known = boundaries.get(key);
  if (known !== undefined) return known;
  if (n < 2 || anytimeP(Number.POSITIVE_INFINITY, n, level) >= alpha) return Number.POSITIVE_INFINITY;
  // Halves the angle whose tangent is t, since t itself has no upper bound.
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (anytimeP(Math.tan(middle), n, level) < alpha) high = middle;
    else low = middle;
  }
  boundaries.set(key, Math.tan(high));
  return Math.tan(high);
}

/** Null while the values are too few to bound their mean: at the default level, fewer than four. */
export function anytimeInterval(mean: number, standardError: number, n: number, level: Level = {}): Interval | null {
  const reach = anytimeBoundary(n, level) * standardError;
  return Number.isFinite(reach) ? [mean - reach, mean + reach] : null;
}

/** Sums of floats in another order differ by about this share of their size. */
const ROUNDING = 1e-12;

/** `a - b`, or zero where they differ by no more than rounding. */
export function differenceOf(a: number, b: number): number {
  return Math.abs(a - b) <= ROUNDING * Math.max(Math.abs(a), Math.abs(b)) ? 0 : a - b;
}

/** `equivalent` is shown to lie within the margin of zero, and outranks a gain or a loss that small. */
export type Finding = "better" | "worse" | "equivalent" | "undecided";

export function findingOf(interval: Interval | null, margin?: number): Finding {
  if (!interval) return "undecided";
  const [low, high] = interval;
  if (margin !== undefined && low >= -margin && high <= margin) return "equivalent";
  if (low > 0) return "better";
  return high < 0 ? "worse" : "undecided";
}

export interface Evidence {
  n: number;
  /** The mean gain. */
  difference: number;
  interval: Interval | null;
  p: number;
  finding: Finding;
}

/** One look at paired gains, where positive is better. Look again after each new gain, and stop at any time. */
export function weighGains(gains: readonly number[], rules: Level & { margin?: number } = {}): Evidence {
  const [n, difference] = [gains.length, meanOf(gains)];
  const error = Math.sqrt(varianceOf(gains) / n);
  const interval = anytimeInterval(difference, error, n, rules);
  const p = n < 2 || difference === 0 ? 1 : anytimeP(difference / error, n, rules);
  return { n, difference, interval, p, finding: findingOf(interval, rules.margin) };
}
