// A run's metrics by step.
import { TrialbookError, toTrialbookError } from "../../system/errors";
import { cacheDir } from "../../system/places";
import { plural, shortId } from "../../text/format";
import type { IndexedRun } from "../run/run";
import { packedMetrics } from "../series/cache";
import { columnNamed, type PackedColumn } from "../series/packed";
import { readSeries, type Series } from "../series/series";
import type { CompareContext } from "./comparison";

/** Whole. Empty if the run has no such numeric metric. */
export async function seriesOf({ index, env }: CompareContext, run: IndexedRun, name: string): Promise<Series> {
  try {
    return await readSeries(index.reader.home.runDir(run), { name, points: Number.POSITIVE_INFINITY }, cacheDir(env));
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

/** Points without steps are only numbered, which lines them up with another metric's if there are as many of each. */
export async function onStepsOf(
  { index, env }: CompareContext,
  run: IndexedRun,
  series: Series,
  scale: Series,
): Promise<Series> {
  if (series.count <= 1 || scale.count === 0) return series;
  const pack = await packedMetrics(index.reader.home.runDir(run), cacheDir(env));
  const stepless = [series, scale].find(({ name }) => {
    const { steps, length } = columnNamed(pack, name) as PackedColumn;
    return !steps.subarray(0, length).some(Number.isFinite);
  });
  if (!stepless) return series;
  if (series.count === scale.count) return { ...series, x: scale.x };
  const counts = `${plural(series.count, "value")} of ${series.name} and ${scale.count} of ${scale.name}`;
  throw new TrialbookError(
    "usage",
    `run ${shortId(run.id)} has ${counts}, and ${stepless.name} has no steps to line them up by`,
    "Log both with a step, or compare only metrics that have one, with --metric.",
  );
}
