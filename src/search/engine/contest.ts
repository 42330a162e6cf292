import { FEWEST_PAIRS } from "../../stats/contrast";
import type { LookRules } from "../../stats/sequential";
import { lookAtGains } from "../../stats/sequential";
import { meanOf } from "../../stats/summary";
import type { Confirmation } from "../records/candidate";
import type { Direction } from "../records/scores";

export interface Contestant {
  /** Its scores so far. They only show whether it is noisy, and are never counted toward the gain. */
  known: number[];
  /** Null if it failed on that seed. */
  measure(seed: number): Promise<number | null>;
}

export interface ContestRules extends LookRules {
  direction: Direction;
  firstSeed: number;
}

export type Verdict = Pick<Confirmation, "accepted" | "seeds" | "scores" | "incumbent_scores" | "gain" | "noise">;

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
    if (scores.length < FEWEST_PAIRS) continue;
    if (!incumbent) return { ...verdict, accepted: true };

    const gains = scores.map((own, index) => (own - (incumbent_scores[index] as number)) * direction);
    const look = lookAtGains(gains, { minImprovement, maxRepeats });
    if (look) return { ...verdict, ...look };
  }
}
