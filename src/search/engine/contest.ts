// Decides whether a lead is real, from scores on seeds that neither side has met.
import quantile from "@stdlib/stats-base-dists-t-quantile";
import { meanOf } from "../../stats/summary";
import type { Confirmation } from "../records/candidate";
import { type Direction, spreadOf } from "../records/scores";

export interface Contestant {
  /** Its scores so far. They only show whether it is noisy, and are never counted toward the gain. */
  known: number[];
  /** Null if it failed on that seed. */
  measure(seed: number): Promise<number | null>;
}

export interface ContestRules {
  direction: Direction;
  firstSeed: number;
  minImprovement: number;
  maxRepeats: number;
}

export type Verdict = Pick<Confirmation, "accepted" | "seeds" | "scores" | "incumbent_scores" | "gain" | "noise">;

const FEWEST_REPEATS = 3;
/** One-sided, for each look. With up to six looks, about 1 in 30 challengers that are no better gets through. */
const CONFIDENCE = 0.99;

const isSteady = (scores: number[]): boolean => scores.every((score) => score === scores[0]);

/** A challenger that fails on a fresh seed is refused. So is a lead that stays within the noise. */
export async function contest(
  challenger: Contestant,
  incumbent: Contestant | undefined,
  { direction, firstSeed, minImprovement, maxRepeats }: ContestRules,
): Promise<Verdict> {
  const verdict: Verdict = { accepted: false, seeds: [], scores: [], incumbent_scores: [], gain: null, noise: 0 };
  const { seeds, scores, incumbent_scores } = verdict;
  const failed = (): Verdict => ({ ...verdict, gain: null });
  const defend = async (seed: number): Promise<void> => {
    // Where the incumbent fails, it is given its usual score: its bad luck is no gain of the challenger's.
    if (incumbent) incumbent_scores.push((await incumbent.measure(seed)) ?? meanOf(incumbent.known));
  };

  for (let round = 0; ; round++) {
    const seed = firstSeed + round;
    seeds.push(seed);
    // They take turns at going first, so that a drift in a timing favours neither.
    if (round % 2 === 1) await defend(seed);
    const score = await challenger.measure(seed);
    if (score === null) return failed();
    scores.push(score);
    if (round === 0 && isSteady([...challenger.known, score]) && isSteady(incumbent?.known ?? [])) {
      const gain = incumbent ? (score - (incumbent.known[0] as number)) * direction : null;
      return { ...verdict, gain, noise: minImprovement, accepted: gain === null || gain > minImprovement };
    }
    if (round % 2 === 0) await defend(seed);
    if (scores.length < FEWEST_REPEATS) continue;
    if (!incumbent) return { ...verdict, accepted: true };

    const gains = scores.map((own, index) => (own - (incumbent_scores[index] as number)) * direction);
    const error = (spreadOf(gains) ?? 0) / Math.sqrt(gains.length);
    const gain = meanOf(gains);
    const noise = Math.max(minImprovement, quantile(CONFIDENCE, gains.length - 1) * error);
    if (gain > noise || gain <= 0 || error === 0 || gains.length >= maxRepeats) {
      return { ...verdict, gain, noise, accepted: gain > noise };
    }
  }
}
