const GROWTH = 2.0;

/** The distances over which Shellsort compares, largest first. */
export function gapsFor(size: number): number[] {
  const gaps = [];
  for (let gap = 1; gap < size; gap = Math.max(gap + 1, Math.round(gap * GROWTH))) gaps.unshift(gap);
  return gaps;
}
