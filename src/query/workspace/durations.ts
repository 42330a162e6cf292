// How long runs like these have taken.
import { Query, type Selection } from "../filter/sql";
import { loadRuns, matching } from "../index/rows";
import type { Snapshot } from "../index/snapshot";
import type { Run } from "../run/run";

const MOST_LOOKED_AT = 5;
/** Other conditions say something only if their runs took about the same time. */
const MOST_SPREAD = 1.5;

/** For each, the seconds that its condition's newest completed runs took, or else those of its batch. */
export function usualDurations({ db, vocabulary }: Snapshot, runs: Pick<Run, "condition" | "batch">[]): number[][] {
  const known = new Map<string, number[]>();
  const taken = (key: string, scope: Selection): number[] =>
    known.getOrInsertComputed(key, () => {
      const query = new Query(vocabulary, { ...scope, states: ["completed"] });
      return loadRuns(db, matching(db, query, MOST_LOOKED_AT)).flatMap(({ duration_s }) => duration_s ?? []);
    });
  return runs.map(({ condition, batch }) => {
    const own = taken(condition, { conditions: [condition] });
    if (own.length > 0 || batch === null) return own;
    const others = taken(batch, { batch });
    return others.length > 1 && Math.max(...others) <= MOST_SPREAD * Math.min(...others) ? others : [];
  });
}
