// The runs that would most likely settle an undecided comparison.
import type { TopUp } from "./comparison";
import { type Group, pendingOf } from "./groups";

/** Enough for a first estimate of the spread. */
const FIRST_REPLICATES = 5;
/** An estimate from few runs is rough, so no more than this are added before it is made again. */
const MOST_ADDED = 20;

const isSeed = (seed: unknown): seed is number => Number.isSafeInteger(seed) && (seed as number) >= 0;

/**
 * The same seeds for every contender, so that they pair: first those that most of them have, then new ones.
 * `needed` is null where too few runs exist to estimate it. Null if runs are under way, or a source is not frozen.
 */
export function planTopUp(contenders: Group[], needed: number | null): TopUp | null {
  if (contenders.length < 2 || contenders.some((group) => pendingOf(group) > 0 || !group.newest.frozen)) return null;
  const most = contenders.reduce((size, { sampled }) => Math.max(size, sampled.size), 0);
  const size = Math.min(needed ?? Math.max(FIRST_REPLICATES, most), most + MOST_ADDED);
  const done = contenders.flatMap(({ sampled }) => [...sampled.values()].map(({ seed }) => seed)).filter(isSeed);
  const byUse = [...Map.groupBy(done, (seed) => seed)].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a - b);
  const seeds = byUse.slice(0, size).map(([seed]) => seed);
  const tried = contenders.flatMap(({ runs }) => runs.map(({ seed }) => seed)).filter(isSeed);
  let next = tried.reduce((highest, seed) => Math.max(highest, seed), 0) + 1;
  const missing = (): number =>
    contenders.reduce((count, { sampled }) => count + seeds.filter((seed) => !sampled.has(String(seed))).length, 0);
  // Seeds that completed with no finite value would not be run again, so something new is always asked for.
  while (seeds.length < size || missing() === 0) seeds.push(next++);
  const conditions = contenders.map(({ newest }) => newest.condition);
  return { conditions, seeds: seeds.sort((a, b) => a - b), runs: missing() };
}
