// Which seeds to run next.

/** One above all that were used, and not below `first`. */
export function nextSeed(used: readonly number[], first = 1): number {
  return used.reduce((next, seed) => Math.max(next, seed + 1), first);
}

/**
 * `size` seeds for every sample, so that they pair: first those that most of them have, then new ones.
 * `tried` also holds the seeds that gave nothing.
 */
export function sharedSeeds(samples: readonly number[][], tried: readonly number[], size: number): number[] {
  const byUse = [...Map.groupBy(samples.flat(), (seed) => seed)];
  const kept = byUse.sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a - b).slice(0, size);
  const gaps = kept.reduce((count, [, uses]) => count + samples.length - uses.length, 0);
  // A seed that completed with no finite value would not be run again, so something new is always asked for.
  const added = Math.max(size - kept.length, gaps === 0 ? 1 : 0);
  const first = nextSeed(tried);
  const seeds = [...kept.map(([seed]) => seed), ...Array.from({ length: added }, (_, index) => first + index)];
  return seeds.sort((a, b) => a - b);
}

/**
 * The `size` seeds of a race, in order: those that most conditions have tried, so that stored runs pair, then the lowest others.
 * `tried` must hold the failures too, or the seeds that crash would come last, where a gate never looks.
 */
export function raceSeeds(tried: readonly number[], size: number): number[] {
  const byUse = [...Map.groupBy(tried, (seed) => seed)].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a - b);
  const seeds = new Set(byUse.slice(0, size).map(([seed]) => seed));
  for (let seed = 1; seeds.size < size; seed++) seeds.add(seed);
  return [...seeds];
}
