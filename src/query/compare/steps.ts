// A run's metrics by step.
import { toTrialbookError } from "../../system/errors";
import { cacheDir } from "../../system/places";
import type { IndexedRun } from "../run/run";
import { readSeries, type Series } from "../series/series";
import type { CompareContext } from "./comparison";

/** Whole, unless `points` is given. Empty if the run has no such numeric metric. */
export async function seriesOf(
  { index, env }: CompareContext,
  run: IndexedRun,
  name: string,
  points = Number.POSITIVE_INFINITY,
): Promise<Series> {
  try {
    return await readSeries(index.reader.home.runDir(run), { name, points }, cacheDir(env));
  } catch (error) {
    if (toTrialbookError(error).code !== "not_found") throw error;
    return { name, count: 0, x: [], y: [] };
  }
}

/** The first step with the highest or lowest finite value. */
export function bestStep({ x, y }: Series, way: "min" | "max"): number | undefined {
  let [best, step]: [number, number | undefined] = [Number.NEGATIVE_INFINITY, undefined];
  y.forEach((value, at) => {
    const merit = way === "max" ? value : -value;
    if (Number.isFinite(merit) && merit > best) [best, step] = [merit, x[at]];
  });
  return step;
}

/** For each of `steps`, which rise, the value logged there or else the latest before. */
export function valuesAt({ x, y }: Series, steps: number[]): (number | undefined)[] {
  let at = -1;
  return steps.map((step) => {
    while ((x[at + 1] as number) <= step) at++;
    return y[at];
  });
}
