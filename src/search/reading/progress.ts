// A search's scores over time.
import type { Candidate } from "../records/candidate";
import type { SearchRecord } from "../records/records";
import { directionOf, trialScore } from "../records/scores";
import type { Searches } from "../store/open";
import { findSearch } from "./find";
import { replayed } from "./replayed";

/** `x` is in seconds since the search started, and rises strictly. */
export interface Curve {
  x: number[];
  y: number[];
}

export interface ScoreProgress {
  /** Every scored trial of an unpruned candidate. */
  trials: Curve;
  /** Where the best score changed, and then the last trial's time. */
  best: Curve;
}

function progressOf(search: SearchRecord, candidates: Candidate[]): ScoreProgress {
  const start = Date.parse(search.started_at);
  const points = candidates
    .filter(({ pruned, status }) => !pruned && status === "passing")
    .flatMap(({ trials, finished_at }) =>
      trials.map((trial) => ({
        time: (Date.parse(trial.finished_at ?? finished_at ?? "") - start) / 1000 || 0,
        score: trialScore(trial),
      })),
    )
    .filter((point): point is { time: number; score: number } => point.score !== null)
    .sort((a, b) => a.time - b.time);
  const [trials, best]: [Curve, Curve] = [
    { x: [], y: [] },
    { x: [], y: [] },
  ];
  for (const [index, { time, score }] of points.entries()) {
    const x = Math.max(time, (trials.x.at(-1) ?? -1e-6) + 1e-6);
    trials.x.push(x);
    trials.y.push(score);
    const before = best.y.at(-1);
    const gained = before === undefined || (score - before) * directionOf(search) > 0;
    if (!gained && index < points.length - 1) continue;
    best.x.push(x);
    best.y.push(gained ? score : before);
  }
  return { trials, best };
}

const keptProgress = replayed((search, journal) => progressOf(search, journal.all));

export function readProgress(searches: Searches, ref: string): ScoreProgress {
  return keptProgress(searches, findSearch(searches.store, ref));
}
