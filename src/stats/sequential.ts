// How much more data to ask for.

/** Enough for a first estimate of the spread. */
const FIRST_REPLICATES = 5;
/** An estimate from few runs is rough, so no more than this are added before it is made again. */
const MOST_ADDED = 20;

/** The sample size of the next look, where the largest sample has `most`. `needed` is null until it can be estimated. */
export function nextLookSize(most: number, needed: number | null): number {
  return Math.min(needed ?? Math.max(FIRST_REPLICATES, most), most + MOST_ADDED);
}
