// Two solutions on the same fresh seeds: to decide which one leads, and at the end to measure the gain.
import { differenceOf } from "../../stats/anytime";
import { FEWEST_PAIRS } from "../../stats/contrast";
import { isMeasured, type LookRules, lookAtChallenger } from "../../stats/gain";
import type { Confirmation } from "../records/candidate";
import type { GainRecord } from "../records/gain";
import { type Direction, isSteady } from "../records/scores";

export interface Contestant {
  /** Its scores so far. They only show whether it is noisy, and are never counted toward the gain. */
  known: number[];
  /** The baseline cannot lose its place by failing: such a seed is left out. */
  isBaseline?: boolean;
  /** Null if it failed on that seed. */
  measure(seed: number): Promise<number | null>;
}

interface PairRules {
  direction: Direction;
  firstSeed: number;
}

export interface ContestRules extends LookRules, PairRules {}

export type Verdict = Pick<
  Confirmation,
  "accepted" | "seeds" | "scores" | "incumbent_scores" | "left_out_seeds" | "gain" | "noise"
>;

export const noVerdict = (): Verdict => ({
  accepted: false,
  seeds: [],
  scores: [],
  incumbent_scores: [],
  gain: null,
  noise: 0,
});

const gainsOf = (scores: number[], others: number[], direction: Direction): number[] =>
  scores.map((score, at) => differenceOf(score, others[at] as number) * direction);

/** They take turns at going first, so that a drift in a timing favours neither. The other runs last only if asked. */
async function pair(
  own: Contestant,
  other: Contestant | undefined,
  seed: number,
  round: number,
): Promise<{ score: number | null; other(): Promise<number | null | undefined> }> {
  const before = round % 2 === 1 ? await other?.measure(seed) : undefined;
  const score = await own.measure(seed);
  return { score, other: async () => (before === undefined ? other?.measure(seed) : before) };
}

/**
 * A challenger that fails on a fresh seed is refused. So is a lead that stays within the noise.
 * A failure of the incumbent is no gain of the challenger's, and ends the contest with no winner.
 */
export async function contest(
  challenger: Contestant,
  incumbent: Contestant | undefined,
  rules: ContestRules,
): Promise<Verdict> {
  const { direction, firstSeed, minImprovement } = rules;
  const verdict: Verdict = noVerdict();
  const { seeds, scores, incumbent_scores } = verdict;

  for (let round = 0; ; round++) {
    seeds.push(firstSeed + round);
    const { score, other } = await pair(challenger, incumbent, firstSeed + round, round);
    if (score === null) return verdict;
    scores.push(score);
    if (round === 0 && isSteady([...challenger.known, score]) && isSteady(incumbent?.known ?? [])) {
      const gain = incumbent ? (score - (incumbent.known[0] as number)) * direction : null;
      return { ...verdict, gain, noise: minImprovement, accepted: gain === null || gain > minImprovement };
    }
    if (!incumbent) {
      if (scores.length >= FEWEST_PAIRS) return { ...verdict, accepted: true };
      continue;
    }
    const against = await other();
    if (against == null) {
      if (!incumbent.isBaseline) return verdict;
      scores.pop();
      verdict.left_out_seeds = [...(verdict.left_out_seeds ?? []), seeds.pop() as number];
      if (verdict.left_out_seeds.length >= 2 * rules.maxRepeats) return verdict;
      continue;
    }
    incumbent_scores.push(against);
    const look = lookAtChallenger(gainsOf(scores, incumbent_scores, direction), rules);
    if (look) return { ...verdict, ...look };
  }
}

export interface MeasuringRules extends PairRules, Pick<LookRules, "maxRepeats"> {
  hasTime(): boolean;
  /** Seeds that the selected one runs first, as pass or fail. */
  mustPass?: number[];
}

type Measured = Omit<GainRecord, "selected_id" | "trial_index" | "failure">;

/** It ends where the selected one fails. A seed on which the baseline fails is left out of the pairs, and listed. */
export async function measureGain(
  selected: Contestant,
  baseline: Contestant,
  { direction, firstSeed, maxRepeats, hasTime, mustPass = [] }: MeasuringRules,
): Promise<Measured> {
  const measured: Measured = { seeds: [], scores: [], baseline_scores: [], steady: false };
  const { seeds, scores, baseline_scores } = measured;
  for (const seed of mustPass) if ((await selected.measure(seed)) === null) return { ...measured, failed_seed: seed };
  for (let round = 0; round < 2 * maxRepeats; round++) {
    const seed = firstSeed + round;
    const { score, other } = await pair(selected, baseline, seed, round);
    if (score === null) return { ...measured, failed_seed: seed };
    const against = await other();
    if (against == null) {
      measured.left_out = [...(measured.left_out ?? []), { seed, score }];
      continue;
    }
    seeds.push(seed);
    scores.push(score);
    baseline_scores.push(against);
    const steady =
      !measured.left_out &&
      isSteady([...selected.known, ...scores]) &&
      isSteady([...baseline.known, ...baseline_scores]);
    if (steady && scores.length >= FEWEST_PAIRS) return { ...measured, steady };
    if (isMeasured(gainsOf(scores, baseline_scores, direction), maxRepeats, hasTime())) break;
  }
  return measured;
}
