// A search's scores over time.
import { RecentMap } from "../../system/recent-map";
import type { Candidate } from "../records/candidate";
import { Journal } from "../records/journal";
import { refOf, type SearchRecord } from "../records/records";
import { directionOf, trialScore } from "../records/scores";
import type { Searches } from "../store/open";
import { findSearch } from "./find";

/** `x` is in seconds since the search started, and rises strictly. */
export interface Curve {
  x: number[];
  y: number[];
}

export interface Progress {
  /** Every scored trial of an unpruned candidate. */
  trials: Curve;
  /** Where the best score changed, and then the last trial's time. */
  best: Curve;
}

function progressOf(search: SearchRecord, candidates: Candidate[]): Progress {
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

const kept = new RecentMap<string, { stamp?: string; progress?: Progress }>(200);

/** Replays the journal only if it has changed. */
export function readProgress({ store, config }: Searches, ref: string): Progress {
  const search = findSearch(store, ref);
  const entry = kept.obtain([config.runsDir, config.backend, refOf(search), search.search_uid].join("\0"), () => ({}));
  const stamp = store.journalStamp(search);
  const progress = (entry.stamp === stamp && entry.progress) || progressOf(search, new Journal(store, search).all);
  Object.assign(entry, { stamp, progress });
  return progress;
}
