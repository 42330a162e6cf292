// Choosing by two scores at once.

export interface TwoScores {
  /** In both, higher is better. */
  validation: number;
  /** Null where there is none. */
  holdout: number | null;
}

/** The rank of each value, 0 for the highest; ties share their average. */
function ranks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => b - a);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

/** Those with a holdout score come before all others. `rank-blend` takes the lowest sum of the two ranks. */
export function bestByRule<T extends TwoScores>(
  pool: readonly T[],
  rule: "rank-blend" | "holdout" | "val",
): T | undefined {
  const held = rule === "val" ? [] : pool.filter(({ holdout }) => holdout !== null);
  if (held.length === 0) return pool.toSorted((a, b) => b.validation - a.validation)[0];
  const [first, second] = [ranks(held.map((one) => one.validation)), ranks(held.map((one) => Number(one.holdout)))];
  const blended = held.map((one, at) => ({
    one,
    blend: rule === "holdout" ? 0 : Number(first[at]) + Number(second[at]),
  }));
  blended.sort(
    (a, b) => a.blend - b.blend || Number(b.one.holdout) - Number(a.one.holdout) || b.one.validation - a.one.validation,
  );
  return blended[0]?.one;
}
