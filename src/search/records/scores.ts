import { medianOf } from "../../stats/summary";
import type { Candidate, Confirmation, Trial } from "./candidate";

/** Multiplies a difference of scores so that positive is better. */
export type Direction = 1 | -1;

export function directionOf({ higher_is_better }: { higher_is_better: boolean }): Direction {
  return higher_is_better ? 1 : -1;
}

export function scoresOf(trial: Trial): number[] {
  return trial.replicates.map(({ val_score }) => val_score).filter((score): score is number => Number.isFinite(score));
}

export const isSteady = (scores: number[]): boolean => scores.every((score) => score === scores[0]);

/** The median of its replicates; null if it has none, or did not pass. */
export function trialScore(trial: Trial): number | null {
  if (trial.verdict === "failing" || trial.verdict === "buggy") return null;
  const only = trial.replicates.length === 1 ? trial.replicates[0]?.val_score : undefined;
  return Number.isFinite(only) ? (only as number) : medianOf(scoresOf(trial));
}

/** A candidate, by way of one of its trials. */
export interface Scored {
  candidate: Candidate;
  trial: Trial;
  score: number;
}

/** The trial that stands for a passing candidate: the last flagged best, or else the last with a score. */
export function scored(candidate: Candidate): Scored | undefined {
  if (candidate.status !== "passing") return undefined;
  let found: Scored | undefined;
  for (const trial of candidate.trials) {
    const score = trialScore(trial);
    if (score !== null && (trial.is_best || !found?.trial.is_best)) found = { candidate, trial, score };
  }
  return found;
}

/** The unpruned candidates that have a score, in the order given. */
export function allScored(candidates: Candidate[]): Scored[] {
  return candidates.map((candidate) => (candidate.pruned ? undefined : scored(candidate))).filter((one) => !!one);
}

/** The earliest of those with the best score. */
export function topOf(entries: Scored[], direction: Direction): Scored | undefined {
  let top: Scored | undefined;
  for (const entry of entries) if (!top || (entry.score - top.score) * direction > 0) top = entry;
  return top;
}

/** A baseline that is only a number has a score, but no code to run or to build on. */
export function hasCode({ candidate, trial }: Scored): boolean {
  return candidate.operator !== "baseline" || trial.replicates.some(({ duration_s }) => duration_s);
}

export function confirmationsOf(candidate: Candidate): Confirmation[] {
  return candidate.policy_meta.confirmations ?? [];
}

export const trialAt = ({ trials }: Candidate, at: number | undefined): Trial | undefined =>
  trials.find(({ index }) => index === at);

/** The newest confirmation that it won, with a trial that has not failed since. */
export function standingWin(candidate: Candidate): Confirmation | undefined {
  return confirmationsOf(candidate).findLast(
    ({ accepted, trial_index }) => accepted && trialAt(candidate, trial_index)?.verdict !== "buggy",
  );
}

/** The unpruned candidates that were confirmed as the best in their time, in that order. The last is the leader. */
export function succession(candidates: Candidate[]): Scored[] {
  const order = (candidate: Candidate): number => standingWin(candidate)?.order ?? 0;
  return allScored(
    candidates.filter((one) => one.policy_meta.confirmations && order(one)).sort((a, b) => order(a) - order(b)),
  );
}

/** Scores near an optimum differ only in their later digits, so it keeps seven, and all of a whole number. */
export function formatScore(score: number | null | undefined): string {
  return score == null ? "-" : String(Number.isInteger(score) ? score : Number(score.toPrecision(7)));
}
