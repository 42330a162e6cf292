// Whether one solution beats another on shared seeds, by the anytime-valid test, and when to stop asking.
import { anytimeBoundary, anytimeInterval, type Level, weighGains } from "./anytime";
import { FEWEST_PAIRS } from "./contrast";
import type { Interval } from "./student";
import { meanOf, varianceOf } from "./summary";

export interface LookRules {
  /** A smaller gain does not count. */
  minImprovement: number;
  /** The last look is at this many gains. */
  maxRepeats: number;
}

export interface Look {
  gain: number;
  /** What the gain had to exceed. */
  noise: number;
  accepted: boolean;
}

/** A challenger that is worse is simply not taken, so all of the error goes to the other side. */
const CONFIRMING: Level = { sides: 1 };
/** The test can show nothing on fewer. */
const FEWEST_TO_SHOW = 4;

/** One look at a challenger's paired gains, where positive is better. Undefined while it takes more to tell. */
export function lookAtChallenger(gains: readonly number[], rules: LookRules): Look | undefined {
  if (gains.length < FEWEST_PAIRS) return undefined;
  const { difference: gain, interval } = weighGains(gains, CONFIRMING);
  const noise = Math.max(rules.minImprovement, interval ? gain - interval[0] : 0);
  const accepted = interval !== null && gain > noise;
  const isSettled = interval !== null && (gains.length >= rules.maxRepeats || varianceOf(gains) === 0);
  return accepted || gain <= 0 || isSettled ? { gain, noise, accepted } : undefined;
}

/** An interval is narrow enough once it reaches no further than this share of the gain to each side. */
const NARROW = 0.15;

/** Whether to stop measuring a final gain. A gain that is shown is narrowed further only while there is time. */
export function isMeasured(gains: readonly number[], maxRepeats: number, hasTime: boolean): boolean {
  const { n, difference, interval, finding } = weighGains(gains);
  if (n >= 2 * maxRepeats || finding === "worse") return true;
  if (!interval) return false;
  if (finding === "better") return !hasTime || difference - interval[0] <= NARROW * difference;
  return difference <= 0 && n >= maxRepeats;
}

/** The normal quantile at 0.8. */
const FOUR_IN_FIVE = 0.8416;

/** The gain that is confirmed about four times in five, where one score has this standard deviation. */
export function detectableGain(spread: number, maxRepeats: number): number {
  const n = Math.max(FEWEST_TO_SHOW, maxRepeats);
  return ((anytimeBoundary(n, CONFIRMING) + FOUR_IN_FIVE) * Math.SQRT2 * spread) / Math.sqrt(n);
}

/**
 * The ratios of the first mean to the second that the test does not reject, by Fieller's method. It leaves out 1
 * exactly when the interval of the difference leaves out 0. Null unless the second mean is shown to be positive.
 */
export function ratioInterval(above: readonly number[], below: readonly number[]): Interval | null {
  const n = below.length;
  const [top, bottom, varianceAbove, varianceBelow] = [
    meanOf(above),
    meanOf(below),
    varianceOf(above),
    varianceOf(below),
  ];
  if (!((anytimeInterval(bottom, Math.sqrt(varianceBelow / n), n)?.[0] ?? 0) > 0)) return null;
  const covariance = above.reduce((sum, one, at) => sum + (one - top) * ((below[at] as number) - bottom), 0) / (n - 1);
  const reach = anytimeBoundary(n) ** 2 / n;
  const [a, b] = [bottom ** 2 - reach * varianceBelow, top * bottom - reach * covariance];
  const root = Math.sqrt(Math.max(0, b ** 2 - a * (top ** 2 - reach * varianceAbove)));
  return [(b - root) / a, (b + root) / a];
}
