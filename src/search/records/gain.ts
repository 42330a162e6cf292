// A search's gain: its selected candidate against the untouched baseline, on seeds that chose nothing.
import * as z from "zod";
import { anytimeInterval, differenceOf, findingOf } from "../../stats/anytime";
import { FEWEST_PAIRS } from "../../stats/contrast";
import { ratioInterval } from "../../stats/gain";
import type { Interval } from "../../stats/student";
import { meanOf, varianceOf } from "../../stats/summary";
import type { Candidate } from "./candidate";
import type { SearchRecord } from "./records";
import { confirmationsOf, directionOf, type Scored, scoresOf, trialScore } from "./scores";

/** The journal's `gain_measured`. The two lists of scores pair up. */
export const gainEvent = z.object({
  selected_id: z.string(),
  trial_index: z.int(),
  seeds: z.array(z.int()),
  scores: z.array(z.number()),
  baseline_scores: z.array(z.number()),
  /** Further seeds, on which the baseline failed, with the candidate's score. */
  left_out: z.array(z.object({ seed: z.int(), score: z.number() })).optional(),
  /** Neither side's score has ever varied, and no seed was left out. */
  steady: z.boolean(),
  /** Why the candidate gave no score on one more seed, and which that was. */
  failure: z.string().nullable(),
  failed_seed: z.int().optional(),
});

export type GainRecord = z.output<typeof gainEvent>;

export interface Gain {
  outcome: "better" | "none" | "untested";
  /** The means on the fresh seeds. */
  baseline: number | null;
  selected: number | null;
  /** `selected` less `baseline`. */
  difference: number | null;
  ci95: Interval | null;
  n: number;
  /** How many more seeds were run, on which the baseline failed. */
  left_out: number;
  /** Such as `31% faster (27 to 35)`. */
  text: string;
  /** What that rests on, or why there is no gain. */
  detail: string;
}

/** The baseline as it was given, whatever was tuned on it later. */
export function baselineOf(candidates: Candidate[]): Scored | undefined {
  const candidate = candidates.find(({ operator }) => operator === "baseline");
  const trial = candidate?.trials[0];
  const score = trial ? trialScore(trial) : null;
  return candidate && trial && score !== null ? { candidate, trial, score } : undefined;
}

const recordFor = (records: GainRecord[], { candidate, trial }: Scored): GainRecord | undefined =>
  records.find((one) => one.selected_id === candidate.candidate_id && one.trial_index === trial.index);

/** Every score that a trial has given: its own repeats, in defence of its place, and in a final measurement. */
export function seenScores(candidates: Candidate[], records: GainRecord[], entry: Scored): number[] {
  const { candidate, trial } = entry;
  const defences = candidates
    .flatMap(confirmationsOf)
    .filter(({ against, against_trial = 0 }) => against === candidate.candidate_id && against_trial === trial.index);
  const measured = recordFor(records, entry);
  return [
    ...scoresOf(trial),
    ...defences.flatMap(({ incumbent_scores }) => incumbent_scores),
    ...(measured?.scores ?? []),
    ...(measured?.left_out ?? []).map(({ score }) => score),
    ...(trial === baselineOf(candidates)?.trial ? records.flatMap(({ baseline_scores }) => baseline_scores) : []),
  ];
}

/** A candidate is measured once, so that asking again cannot turn luck into a gain. */
export function awaitsMeasuring(candidates: Candidate[], records: GainRecord[], selected: Scored | undefined): boolean {
  const baseline = baselineOf(candidates);
  return !!baseline && !!selected && selected.trial !== baseline.trial && !recordFor(records, selected);
}

const TIMING =
  /(^|[^a-z])((run|wall|cpu)?time|seconds?|secs?|latency|duration|elapsed|[mun]?s)$|^(time|latency|seconds)[^a-z]/i;
const RATE = /per|\/|error|loss/i;

const rounded = (value: number, digits: number): string => String(Number(value.toPrecision(digits)));

/** Whole, but for a small share, and for one that would round to all of it. */
function percent(share: number): string {
  const value = share * 100;
  if (value < 9.95) return rounded(value, 2);
  return value > 99 && value < 100 ? String(Math.floor(value * 100) / 100) : String(Math.round(value));
}

function wording(search: SearchRecord, record: GainRecord, ci95: Interval): string {
  const { metric, higher_is_better } = search;
  const { scores, baseline_scores, steady } = record;
  const [selected, baseline] = [meanOf(scores), meanOf(baseline_scores)];
  const way = higher_is_better ? "higher" : "lower";
  const range = (ends: number[], format: (end: number) => string): string => {
    const [low, high] = ends
      .map(Math.abs)
      .sort((a, b) => a - b)
      .map(format);
    return low === high ? "" : ` (${low} to ${high})`;
  };
  const ratios = steady ? [selected / baseline, selected / baseline] : ratioInterval(scores, baseline_scores);
  if (!ratios || baseline <= 0 || ratios.some((ratio) => ratio < 0)) {
    return `${metric} ${way} by ${rounded(Math.abs(selected - baseline), 3)}${range(ci95, (end) => rounded(end, 3))}`;
  }
  const what = !higher_is_better && TIMING.test(metric) && !RATE.test(metric) ? "faster" : `${way} ${metric}`;
  const shares = ratios.map((ratio) => ratio - 1);
  return `${percent(Math.abs(selected / baseline - 1))}% ${what}${range(shares, percent)}`;
}

const NO_GAIN = "no gain shown";
const NO_FIGURES = { baseline: null, selected: null, difference: null, ci95: null, n: 0, left_out: 0 };

function judged(search: SearchRecord, record: GainRecord): Gain {
  const { selected_id, scores, baseline_scores, steady, failure } = record;
  const unpaired = (record.left_out ?? []).map(({ score }) => score);
  const [n, left_out] = [scores.length, unpaired.length];
  const share = `${left_out} of ${n + left_out} seeds`;
  if (failure || n < FEWEST_PAIRS) {
    const seed = record.failed_seed === undefined ? "a fresh seed" : `seed ${record.failed_seed}`;
    const detail = failure
      ? `${selected_id} failed on ${seed}: ${failure}`
      : `the baseline failed on ${left_out > 0 ? share : "fresh seeds"}`;
    return { outcome: "none", ...NO_FIGURES, n, left_out, text: NO_GAIN, detail };
  }
  const differences = scores.map((score, at) => differenceOf(score, baseline_scores[at] as number));
  const [selected, baseline, difference] = [meanOf(scores), meanOf(baseline_scores), meanOf(differences)];
  const ci95: Interval | null = steady
    ? [difference, difference]
    : anytimeInterval(difference, Math.sqrt(varianceOf(differences) / n), n);
  const isBetter = ci95 && findingOf(ci95) === (directionOf(search) > 0 ? "better" : "worse");
  const means = `${selected_id} scored ${rounded(selected, 5)} and the baseline ${rounded(baseline, 5)}`;
  const [caveat, lost] =
    left_out > 0
      ? [
          `, with ${share} left out`,
          `; the baseline failed on ${left_out} more, where ${selected_id} averaged ${rounded(meanOf(unpaired), 5)}`,
        ]
      : ["", ""];
  return {
    outcome: isBetter ? "better" : "none",
    ...{ baseline, selected, difference, ci95, n, left_out },
    text: isBetter ? wording(search, record, ci95) + caveat : NO_GAIN,
    detail: `${means}, on ${steady ? "each of" : "average over"} ${n} seeds that chose nothing${lost}`,
  };
}

export interface GainInput {
  candidates: Candidate[];
  records: GainRecord[];
  selected: Scored | undefined;
}

/** `live` is true while the search may yet find something. */
export function gainOf(search: SearchRecord, { candidates, records, selected }: GainInput, live: boolean): Gain {
  const untested = (detail: string): Gain => ({ outcome: "untested", ...NO_FIGURES, text: "not measured", detail });
  const record = selected && recordFor(records, selected);
  if (record) return judged(search, record);
  if (live) return untested("the gain is measured when the search ends");
  const baseline = baselineOf(candidates);
  if (!baseline || !selected) return untested("there is no baseline score to measure against");
  if (selected.trial !== baseline.trial) return untested("resume the search to measure it");
  const { score } = baseline;
  const detail = "the baseline is still the selected candidate";
  return { outcome: "none", ...NO_FIGURES, baseline: score, selected: score, difference: 0, text: NO_GAIN, detail };
}
