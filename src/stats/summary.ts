import { type Interval, interval95 } from "./student";

/** `mean` needs one value, and the others two. */
export interface Summary {
  n: number;
  mean: number | null;
  sd: number | null;
  ci95: Interval | null;
}

/** Summed from the first value, so that equal values have exactly that mean, and so no variance. */
export function meanOf(values: readonly number[]): number {
  const first = values[0] ?? Number.NaN;
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += (values[at] as number) - first;
  return first + sum / values.length;
}

/** `meanOf` those from `start` up to `end`, with no copy made. */
export function meanOfRange(values: Float64Array, start: number, end: number): number {
  const first = values[start] as number;
  let sum = 0;
  for (let at = start + 1; at < end; at++) sum += (values[at] as number) - first;
  return first + sum / (end - start);
}

/** The sample variance, over n - 1. */
export function varianceOf(values: readonly number[]): number {
  const mean = meanOf(values);
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += ((values[at] as number) - mean) ** 2;
  return sum / (values.length - 1);
}

export function summarize(values: readonly number[]): Summary {
  const n = values.length;
  if (n < 2) return { n, mean: values[0] ?? null, sd: null, ci95: null };
  const [mean, sd] = [meanOf(values), Math.sqrt(varianceOf(values))];
  return { n, mean, sd, ci95: interval95(mean, sd / Math.sqrt(n), n - 1) };
}

/** The sample standard deviation; null for fewer than two values. */
export function spreadOf(values: readonly number[]): number | null {
  return values.length < 2 ? null : Math.sqrt(varianceOf(values));
}

/** Null for no values. */
export function medianOf(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (low === undefined || high === undefined) return null;
  return low === high ? low : (low + high) / 2;
}

/** Which way is better. */
export type Goal = "min" | "max";
