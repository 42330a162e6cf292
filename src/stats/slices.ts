// The difference between two samples on one slice of their instances, allowing for the number of slices.
import { anytimeInterval, differenceOf } from "./anytime";
import { contrast, LEVELS, pairsIn, type Sample, type TestRule } from "./contrast";
import { ALPHA, type Interval, intervalAt } from "./student";

export interface SliceTest {
  /** Both hold for all the tests together. Null where the slice is too small. */
  p: number | null;
  ci95: Interval | null;
  /** Whether `p` shows a difference. */
  differs: boolean;
}

/** `a` and `b` have the same keys. `tests` counts all that could have been made, which share the 5% equally. */
export function testSlice(a: Sample, b: Sample, rule: TestRule, tests: number): SliceTest {
  const gap = contrast(a, b, "instance", rule);
  if (gap?.test !== "paired" || gap.p === null) return { p: null, ci95: null, differs: false };
  const [ofA, ofB] = pairsIn(a, b);
  // Three instances that all flip one way have no spread, and are still no surprise: signs alone agree this often.
  const bySigns = 2 ** (1 - ofA.filter((value, at) => differenceOf(value, ofB[at] as number) !== 0).length);
  const p = Math.min(1, tests * Math.max(gap.p, bySigns));
  const [n, alpha] = [gap.n_pairs, ALPHA / tests];
  const error = (gap.sd as number) / Math.sqrt(n);
  const ci95 =
    rule === "fixed"
      ? intervalAt(gap.difference, error, n - 1, alpha)
      : anytimeInterval(gap.difference, error, n, { ...LEVELS.instance, alpha });
  const overstates = tests * gap.p < ALPHA && p >= ALPHA;
  return { p, ci95: overstates ? null : ci95, differs: p < ALPHA };
}
