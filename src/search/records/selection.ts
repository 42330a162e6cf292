// Which candidate is shipped. This is the only decision that sees holdout scores.

import type { Settings } from "../settings/settings";
import type { Candidate } from "./candidate";
import type { SearchRecord } from "./records";
import { allScored, type Direction, directionOf, hasCode, type Scored, succession, topOf } from "./scores";

export interface Standing {
  /** The top validation score, lucky or not. */
  best: Scored | undefined;
  /** What best/ holds. */
  selected: Scored | undefined;
}

/** The rank of each value, 0 for the highest; ties share their average. */
function ranks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => b - a);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

/** `merit` orders the pool by validation: higher is better. */
function select(
  pool: Scored[],
  merit: (entry: Scored, index: number) => number,
  direction: Direction,
  rule: Settings["selection"],
): Scored | undefined {
  const all = pool.map((entry, index) => ({ entry, validation: merit(entry, index), holdout: 0, blend: 0 }));
  const held = rule === "val" ? [] : all.filter(({ entry }) => Number.isFinite(entry.trial.holdout_score));
  for (const one of held) one.holdout = (one.entry.trial.holdout_score as number) * direction;
  if (rule === "rank-blend") {
    const [first, second] = [ranks(held.map((one) => one.validation)), ranks(held.map((one) => one.holdout))];
    for (const [index, one] of held.entries()) one.blend = (first[index] as number) + (second[index] as number);
  }
  const ordered = held.length > 0 ? held : all;
  return ordered.sort((a, b) => a.blend - b.blend || b.holdout - a.holdout || b.validation - a.validation)[0]?.entry;
}

/** Only a confirmed candidate is selected. A search that hillclimb ran has none, and is judged as hillclimb does. */
export function standingOf(search: SearchRecord, candidates: Candidate[], rule: Settings["selection"]): Standing {
  const direction = directionOf(search);
  const entries = allScored(candidates);
  const best = topOf(entries, direction);
  const confirmed = succession(candidates);
  if (!search.trialbook && confirmed.length === 0) {
    return { best, selected: select(entries, ({ score }) => score * direction, direction, rule) };
  }
  const floor = entries.find((entry) => !hasCode(entry));
  const above = confirmed.filter(({ score }) => !floor || (score - floor.score) * direction > 0);
  return { best, selected: select(above, (_, index) => index, direction, rule) ?? floor };
}
