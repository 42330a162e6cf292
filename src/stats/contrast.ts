// The difference between two samples, by a two-sided t test: paired where they share enough keys, else Welch's.
import { anytimeInterval, anytimeP, differenceOf, type Level } from "./anytime";
import { NumberedSample, valuesOf } from "./numbered";
import { type Interval, interval95, twoSidedP } from "./student";
import { meanOf, type Summary, summarize, varianceOf } from "./summary";

/** What a sample is made of. */
export type Unit = "seed" | "instance";

/** `fixed` holds for one look at a sample whose size was set beforehand, and `anytime` however often one looks. */
export type TestRule = "fixed" | "anytime";

/** Finite values, by seed or by instance id. */
export type Sample = ReadonlyMap<string, number>;

export interface Contrast {
  /** The first sample less the second; in a paired test, over the shared keys alone. */
  difference: number;
  /** Null where a sample has one value. */
  test: "paired" | "welch" | null;
  /** How many keys the samples share. */
  n_pairs: number;
  /** The standard deviation of the difference between one value of each. */
  sd: number | null;
  /** Both are null where there is no test, or no variance to test against. */
  ci95: Interval | null;
  p: number | null;
}

export const FEWEST_PAIRS = 3;

/** Instances come by the hundred, and differ little beside their spread. */
export const LEVELS: Record<Unit, Level> = { seed: {}, instance: { effect: 0.5 } };

/** A difference, with what a test needs of it. `n` is the size of the smaller sample, or the number of pairs. */
interface Gap {
  difference: number;
  sd: number;
  /** Null where nothing varies. */
  error: number | null;
  df: number;
  n: number;
}

export function isConstant(values: Iterable<number>): boolean {
  const [first = 0, ...others] = values;
  return others.every((value) => differenceOf(value, first) === 0);
}

function paired(a: readonly number[], b: readonly number[], unit: Unit): Gap {
  const differences = a.slice();
  for (let at = 0; at < a.length; at++) differences[at] = differenceOf(a[at] as number, b[at] as number);
  const [difference, sd, n] = [meanOf(differences), Math.sqrt(varianceOf(differences)), a.length];
  // Seeds that change nothing are one observation repeated. Instances that agree are still different items.
  if (unit === "seed" && isConstant(a) && isConstant(b)) return { difference, sd: 0, error: null, df: n - 1, n };
  return { difference, sd, error: sd / Math.sqrt(n), df: n - 1, n };
}

function welch(a: number[], b: number[]): Gap {
  const [difference, varianceA, varianceB] = [differenceOf(meanOf(a), meanOf(b)), varianceOf(a), varianceOf(b)];
  const n = Math.min(a.length, b.length);
  if (isConstant(a) && isConstant(b)) return { difference, sd: 0, error: null, df: n - 1, n };
  const squaredError = varianceA / a.length + varianceB / b.length;
  const share = varianceA / a.length / squaredError;
  const df = 1 / (share ** 2 / (a.length - 1) + (1 - share) ** 2 / (b.length - 1));
  return { difference, sd: Math.sqrt(varianceA + varianceB), error: Math.sqrt(squaredError), df, n };
}

function tested({ difference, sd, error, df, n }: Gap, unit: Unit, rule: TestRule): Omit<Contrast, "test" | "n_pairs"> {
  const t = difference / (error ?? Number.NaN);
  if (error === null || Number.isNaN(t) || !Number.isFinite(sd)) return { difference, sd, ci95: null, p: null };
  if (rule === "fixed") return { difference, sd, ci95: interval95(difference, error, df), p: twoSidedP(t, df) };
  const level = LEVELS[unit];
  return { difference, sd, ci95: anytimeInterval(difference, error, n, level), p: anytimeP(t, n, level) };
}

/** The values of each on the keys that they share, in the same order. */
export function pairsIn(a: Sample, b: Sample): [ofA: readonly number[], ofB: readonly number[]] {
  if (a instanceof NumberedSample && b instanceof NumberedSample && a.numbering === b.numbering) return a.pairsWith(b);
  const [ofA, ofB]: [number[], number[]] = [[], []];
  for (const [key, value] of a) {
    const other = b.get(key);
    if (other === undefined) continue;
    ofA.push(value);
    ofB.push(other);
  }
  return [ofA, ofB];
}

/** Null if either sample is empty. */
export function contrast(a: Sample, b: Sample, unit: Unit, rule: TestRule = "fixed"): Contrast | null {
  if (a.size === 0 || b.size === 0) return null;
  const [ofA, ofB] = pairsIn(a, b);
  const n_pairs = ofA.length;
  if (n_pairs >= FEWEST_PAIRS) return { test: "paired", n_pairs, ...tested(paired(ofA, ofB, unit), unit, rule) };
  const [allA, allB] = [[...a.values()], [...b.values()]];
  if (a.size > 1 && b.size > 1) return { test: "welch", n_pairs, ...tested(welch(allA, allB), unit, rule) };
  return { test: null, n_pairs, difference: differenceOf(meanOf(allA), meanOf(allB)), sd: null, ci95: null, p: null };
}

/** One sample's mean, with the interval that the rule gives it. */
export function estimate(sample: Sample, unit: Unit, rule: TestRule): Summary {
  const summary = summarize(valuesOf(sample));
  const { n, mean, sd } = summary;
  if (rule === "fixed" || mean === null || sd === null) return summary;
  return { ...summary, ci95: anytimeInterval(mean, sd / Math.sqrt(n), n, LEVELS[unit]) };
}
