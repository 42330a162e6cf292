// The runs that would most likely settle an undecided comparison.

import { sharedSeeds } from "../../stats/seeds";
import { nextLookSize } from "../../stats/sequential";
import type { IndexedRun } from "../run/run";
import type { TopUp } from "./comparison";
import type { Group } from "./groups";
import { pendingOf } from "./groups";

const seedsOf = (runs: Iterable<IndexedRun>): number[] =>
  Array.from(runs, ({ seed }) => seed).filter(
    (seed): seed is number => Number.isSafeInteger(seed) && Number(seed) >= 0,
  );

/** `needed` is null where too few runs exist to estimate it. Null if runs are under way, or a source is not frozen. */
export function planTopUp(contenders: Group[], needed: number | null): TopUp | null {
  if (contenders.length < 2 || contenders.some((group) => pendingOf(group) > 0 || !group.newest.frozen)) return null;
  const most = contenders.reduce((size, { sampled }) => Math.max(size, sampled.size), 0);
  const { seeds, missing } = sharedSeeds(
    contenders.map(({ sampled }) => seedsOf(sampled.values())),
    contenders.flatMap(({ runs }) => seedsOf(runs)),
    nextLookSize(most, needed),
  );
  return { conditions: contenders.map(({ newest }) => newest.condition), seeds, runs: missing };
}
