// What would most likely settle an undecided comparison: a race, or a set number of further runs.

import { MAX_RACE_CONDITIONS, MAX_RACE_SEEDS, USUAL_RACE_SEEDS } from "../../stats/race";
import { sharedSeeds } from "../../stats/seeds";
import { nextLookSize } from "../../stats/sequential";
import { countedBySeed } from "../counted";
import type { IndexedRun } from "../run/run";
import type { CompareContext, RaceOffer, TopUp } from "./comparison";
import type { Group } from "./groups";
import { pendingOf } from "./groups";
import type { Measure } from "./measures";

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

/** `open` is best first. The race goes by what the comparison does, and on from its seeds. */
export async function offerRace(
  { index }: CompareContext,
  open: Group[],
  untested: number,
  { label: metric, goal }: Measure,
  margin: number | undefined,
): Promise<RaceOffer> {
  const fresh = untested > MOST_UNTESTED || open.length > MAX_RACE_CONDITIONS;
  const conditions = idsOf(fresh ? open.slice(0, BEST_OF_A_SEARCH) : open);
  const offer = { conditions, fresh, metric, goal, margin, max_replicates: USUAL_RACE_SEEDS };
  if (fresh) return offer;
  const shown = new Set(open.flatMap(({ runs }) => seedsOf(runs)));
  const hidden = seedsOf(await index.all({ conditions, states: ["completed"] })).filter((seed) => !shown.has(seed));
  const first = shown.values().reduce((least, seed) => Math.min(least, seed), Number.MAX_SAFE_INTEGER);
  return {
    ...offer,
    fresh_from: hidden.length > 0 && shown.size > 0 && hidden.every((seed) => seed < first) ? first : undefined,
    max_replicates: Math.min(MAX_RACE_SEEDS, Math.max(USUAL_RACE_SEEDS, 2 * shown.size)),
  };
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
