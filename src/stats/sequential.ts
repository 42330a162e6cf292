// Deciding while the data comes in: whether a lead holds yet, and how much more data to ask for.
import { FEWEST_PAIRS } from "./contrast";
import { tQuantile } from "./student";
import { meanOf, spreadOf } from "./summary";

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

/** One-sided, for each look. With up to six looks, about 1 in 30 challengers that are no better gets through. */
const CONFIDENCE = 0.99;

/** One look at paired gains, where positive is better. Undefined while it takes more to tell. */
export function lookAtGains(gains: readonly number[], { minImprovement, maxRepeats }: LookRules): Look | undefined {
  if (gains.length < FEWEST_PAIRS) return undefined;
  const error = (spreadOf(gains) ?? 0) / Math.sqrt(gains.length);
  const gain = meanOf(gains);
  const noise = Math.max(minImprovement, tQuantile(CONFIDENCE, gains.length - 1) * error);
  const isLast = gain > noise || gain <= 0 || error === 0 || gains.length >= maxRepeats;
  return isLast ? { gain, noise, accepted: gain > noise } : undefined;
}

/** Enough for a first estimate of the spread. */
const FIRST_REPLICATES = 5;
/** An estimate from few runs is rough, so no more than this are added before it is made again. */
const MOST_ADDED = 20;

/** The sample size of the next look, where the largest sample has `most`. `needed` is null until it can be estimated. */
export function nextLookSize(most: number, needed: number | null): number {
  return Math.min(needed ?? Math.max(FIRST_REPLICATES, most), most + MOST_ADDED);
}
