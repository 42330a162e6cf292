// Which candidate is shipped. This is the only decision that sees holdout scores.

import { bestByRule } from "../../stats/blend";
import type { Settings } from "../settings/settings";
import type { Candidate } from "./candidate";
import type { SearchRecord } from "./records";
import { allScored, type Direction, directionOf, hasCode, type Scored, succession, topOf } from "./scores";

export interface Leaders {
  /** The top validation score, lucky or not. */
  best: Scored | undefined;
  /** What best/ holds. */
  selected: Scored | undefined;
}

/** `merit` orders the pool by validation: higher is better. */
function select(
  pool: Scored[],
  merit: (entry: Scored, index: number) => number,
  direction: Direction,
  rule: Settings["selection"],
): Scored | undefined {
  const all = pool.map((entry, index) => {
    const { holdout_score } = entry.trial;
    const holdout = Number.isFinite(holdout_score) ? Number(holdout_score) * direction : null;
    return { entry, validation: merit(entry, index), holdout };
  });
  return bestByRule(all, rule)?.entry;
}

/** Only a confirmed candidate is selected. A search that hillclimb ran has none, and is judged as hillclimb does. */
export function leadersOf(search: SearchRecord, candidates: Candidate[], rule: Settings["selection"]): Leaders {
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
