// How noisy the baseline is, and so how small a gain a search can tell from luck.
import { detectableGain } from "../../stats/gain";
import { meanOf, spreadOf } from "../../stats/summary";
import { formatDuration } from "../../text/format";
import type { Settings } from "../settings/settings";
import type { Candidate } from "./candidate";
import { baselineOf } from "./gain";
import type { SearchRecord } from "./records";
import { confirmationsOf, scoresOf } from "./scores";

export interface Detection {
  /** The standard deviation of the baseline's scores. */
  noise: number;
  /** The gain that is confirmed about four times in five. */
  gain: number;
  text: string;
}

const rounded = (value: number, digits: number): number => Number(value.toPrecision(digits));

/** Null until the baseline has been scored on several seeds. */
export function detectionOf({ metric }: SearchRecord, candidates: Candidate[], settings: Settings): Detection | null {
  const baseline = baselineOf(candidates);
  if (!baseline || confirmationsOf(baseline.candidate).length === 0) return null;
  const { max_repeats, min_improvement, budget_s } = settings;
  const scores = scoresOf(baseline.trial);
  const noise = spreadOf(scores) ?? 0;
  const gain = Math.max(min_improvement, detectableGain(noise, max_repeats));
  const scored = `the baseline's ${metric} is ${rounded(baseline.score, 4)}`;
  if (noise === 0)
    return { noise, gain, text: `${scored} on each of ${scores.length} seeds, so any gain can be shown` };
  const share = baseline.score === 0 ? "" : ` (${rounded((100 * gain) / Math.abs(baseline.score), 2)}%)`;
  const seconds = 2 * max_repeats * meanOf(baseline.trial.replicates.map(({ duration_s }) => duration_s ?? 0));
  const time = `in up to ${formatDuration(seconds)} of the ${formatDuration(budget_s)} budget`;
  const text = `${scored} ± ${rounded(noise, 2)} over ${scores.length} seeds, so a gain of about ${rounded(gain, 2)}${share} can be shown, on ${max_repeats} repeats and ${time}`;
  return { noise, gain, text };
}
