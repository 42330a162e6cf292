// What would most likely settle an undecided comparison: a race, or a set number of further runs.

import { sharedSeeds } from "../../stats/seeds";
import { nextLookSize } from "../../stats/sequential";
import { countedBySeed } from "../counted";
import type { IndexedRun } from "../run/run";
import type { CompareContext, RaceOffer, TopUp } from "./comparison";
import type { Group } from "./groups";
import { pendingOf } from "./groups";

/** More untested conditions than this are a random search, of which only the best are worth more seeds. */
const MOST_UNTESTED = 8;
const BEST_OF_A_SEARCH = 5;

const seedsOf = (runs: Iterable<IndexedRun>): number[] =>
  Array.from(runs, ({ seed }) => seed).filter(
    (seed): seed is number => Number.isSafeInteger(seed) && Number(seed) >= 0,
  );

const idsOf = (groups: Group[]): string[] => groups.map(({ newest }) => newest.condition);

/** Not if runs are under way, or a source is not frozen. */
export function canRunMore(open: Group[]): boolean {
  return open.length > 1 && open.every((group) => pendingOf(group) === 0 && group.newest.frozen);
}

/** `open` is best first. */
export function offerRace(open: Group[], untested: number): RaceOffer {
  const fresh = untested > MOST_UNTESTED;
  return { conditions: idsOf(fresh ? open.slice(0, BEST_OF_A_SEARCH) : open), fresh };
}

/** `needed` is null where too few runs exist to estimate it. */
export async function planTopUp({ index }: CompareContext, open: Group[], needed: number | null): Promise<TopUp> {
  const most = open.reduce((size, { sampled }) => Math.max(size, sampled.size), 0);
  const conditions = idsOf(open);
  // What gets started is what these very conditions lack, whatever a filter hides or a pooled source supplies.
  const stored = await index.all({ conditions });
  const seeds = sharedSeeds(
    open.map(({ sampled }) => seedsOf(sampled.values())),
    [...seedsOf(stored), ...open.flatMap(({ runs }) => seedsOf(runs))],
    nextLookSize(most, needed),
  );
  const byCondition = Map.groupBy(stored, ({ condition }) => condition);
  const missing = conditions.flatMap((id) => {
    const completed = countedBySeed(byCondition.get(id) ?? []);
    return seeds.filter((seed) => !completed.has(String(seed)));
  });
  return { conditions, seeds, runs: missing.length };
}
