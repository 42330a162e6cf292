// Student's t distribution.
import cdf from "@stdlib/stats-base-dists-t-cdf";
import quantile from "@stdlib/stats-base-dists-t-quantile";

export const ALPHA = 0.05;

export type Interval = [low: number, high: number];

/** By whole degrees of freedom, which the conditions of a comparison mostly share. */
const criticalValues = new Map<number, number>();

function criticalValue(df: number): number {
  const value = criticalValues.get(df) ?? quantile(1 - ALPHA / 2, df);
  if (Number.isInteger(df)) criticalValues.set(df, value);
  return value;
}

export function tCdf(t: number, df: number): number {
  return cdf(t, df);
}

export function interval95(centre: number, standardError: number, df: number): Interval {
  const margin = criticalValue(df) * standardError;
  return [centre - margin, centre + margin];
}

/** One that is wrong with a chance of `alpha`. */
export function intervalAt(centre: number, standardError: number, df: number, alpha: number): Interval {
  const margin = quantile(1 - alpha / 2, df) * standardError;
  return [centre - margin, centre + margin];
}

export function twoSidedP(t: number, df: number): number {
  return 2 * cdf(-Math.abs(t), df);
}

const POWER = 0.8;
/** The sum of the normal quantiles at 0.975 and at POWER, which the t quantiles fall to as the sample grows. */
const NORMAL_REACH = 2.8015852181129683;

/** How many pairs let the test find a true difference of `effect` standard deviations four times in five. */
export function pairsToDetect(effect: number): number {
  let pairs = Math.max(3, Math.ceil((NORMAL_REACH / effect) ** 2));
  const suffices = (): boolean => criticalValue(pairs - 1) + quantile(POWER, pairs - 1) <= effect * Math.sqrt(pairs);
  // The correction is of two or three pairs, and is lost in a large number.
  while (pairs < 1000 && !suffices()) pairs++;
  return pairs;
}
