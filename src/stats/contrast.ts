// The difference between two samples, by a two-sided t test: paired where they share enough keys, else Welch's.
import { type Interval, interval95, twoSidedP } from "./student";
import { meanOf, varianceOf } from "./summary";

/** What a sample is made of. */
export type Unit = "seed" | "instance";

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

type Outcome = Pick<Contrast, "difference" | "sd" | "ci95" | "p">;

const untested = (difference: number, sd: number | null): Outcome => ({ difference, sd, ci95: null, p: null });

function tested(difference: number, sd: number, standardError: number, df: number): Outcome {
  const t = difference / standardError;
  if (Number.isNaN(t) || !Number.isFinite(sd)) return untested(difference, sd);
  return { difference, sd, ci95: interval95(difference, standardError, df), p: twoSidedP(t, df) };
}

function paired(a: number[], b: number[], unit: Unit): Outcome {
  const differences = a.map((value, at) => value - (b[at] as number));
  const [difference, sd] = [meanOf(differences), Math.sqrt(varianceOf(differences))];
  // Seeds that change nothing are one observation repeated. Instances that agree are still different items.
  if (unit === "seed" && varianceOf(a) === 0 && varianceOf(b) === 0) return untested(difference, 0);
  return tested(difference, sd, sd / Math.sqrt(a.length), a.length - 1);
}

function welch(a: number[], b: number[]): Outcome {
  const [difference, varianceA, varianceB] = [meanOf(a) - meanOf(b), varianceOf(a), varianceOf(b)];
  const squaredError = varianceA / a.length + varianceB / b.length;
  if (squaredError === 0) return untested(difference, 0);
  const share = varianceA / a.length / squaredError;
  const df = 1 / (share ** 2 / (a.length - 1) + (1 - share) ** 2 / (b.length - 1));
  return tested(difference, Math.sqrt(varianceA + varianceB), Math.sqrt(squaredError), df);
}

/** Null if either sample is empty. */
export function contrast(a: Sample, b: Sample, unit: Unit): Contrast | null {
  if (a.size === 0 || b.size === 0) return null;
  const [ofA, ofB]: [number[], number[]] = [[], []];
  for (const [key, value] of a) {
    const other = b.get(key);
    if (other === undefined) continue;
    ofA.push(value);
    ofB.push(other);
  }
  const n_pairs = ofA.length;
  if (n_pairs >= FEWEST_PAIRS) return { test: "paired", n_pairs, ...paired(ofA, ofB, unit) };
  const [allA, allB] = [[...a.values()], [...b.values()]];
  if (a.size < 2 || b.size < 2) return { test: null, n_pairs, ...untested(meanOf(allA) - meanOf(allB), null) };
  return { test: "welch", n_pairs, ...welch(allA, allB) };
}
