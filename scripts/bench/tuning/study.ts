// One tuning at one job, made of the same decisions as a real one, but with no processes or files.
import type { Sample } from "../../../src/stats/contrast";
import { lookAtRace } from "../../../src/stats/race";
import { meanOf } from "../../../src/stats/summary";
import { type Allotment, allot, WINNER_SEEDS } from "../../../src/stats/tuning/allotment";
import { type Point, paramsAt, type SpaceAxis } from "../../../src/stats/tuning/axes";
import { type Explored, evidenceOf } from "../../../src/stats/tuning/evidence";
import { type EndedCurve, extendCurve, hopelessStanding, type RungCurve } from "../../../src/stats/tuning/halving";
import { finalistsOf, propose, randomPoint, type Shapes } from "../../../src/stats/tuning/propose";
import type { JsonObject } from "../../../src/system/formats/json";

/** A run's loss at each step. It is NaN throughout if the run diverges. */
export type Train = (params: JsonObject, seed: number) => number[] | Promise<number[]>;

export interface Study {
  axes: SpaceAxis[];
  train: Train;
  seed: number;
  runs: number;
  stopEarly?: boolean;
}

export interface Outcome {
  params: JsonObject;
  /** The loss that the tuner says they have. */
  reported: number;
  steps: number;
}

/** The seed of a study's run. No two studies share one. */
export const runSeed = (study: number, run: number): number => 1000 * (study + 1) + run;

export interface Exploration {
  runs: Explored[];
  /** The tried points, in the order of their claim to be raced. */
  ranked: Point[];
  steps: number;
}

export async function explore({ axes, train, seed, stopEarly }: Study, total: number): Promise<Exploration> {
  const [runs, curves] = [[] as Explored[], [] as EndedCurve[]];
  let shapes: Shapes = {};
  for (let index = 0; index < total; index++) {
    const proposal = propose(axes, evidenceOf(runs), { seed, index, total, shapes });
    const point = proposal.point as Point;
    const losses = await train(paramsAt(axes, point), runSeed(seed, index));
    const curve: RungCurve = { rungs: [], steps: 0 };
    const isStopped = (loss: number): unknown =>
      extendCurve(curve, loss) && (Number.isNaN(loss) || (stopEarly && hopelessStanding(curve, curves)));
    const whole = !losses.some(isStopped);
    runs.push(
      whole ? { point, curve, fate: "whole", loss: losses.at(-1) as number } : { point, curve, fate: "stopped" },
    );
    curves.push({ ...curve, whole });
    shapes = proposal.shapes;
  }
  const ranked = finalistsOf(axes, evidenceOf(runs).results, shapes.loss);
  return { runs, ranked, steps: curves.reduce((sum, { steps }) => sum + steps, 0) };
}

/** A random point stands for the defaults. `sample` is the best's, on its fresh seeds. */
export async function confirm(
  { axes, train, seed, runs }: Study,
  { ranked, steps }: Exploration,
  { entrants: count, confirming }: Allotment,
): Promise<Outcome & { sample: Sample; defaults: Sample }> {
  const entrants = [...ranked.slice(0, count - 1), randomPoint(axes, -seed, 0)].map((point) => ({
    params: paramsAt(axes, point),
    sample: new Map<string, number>(),
    ...{ values: [] as number[], scored: [] as string[], lost: [] as string[], pending: [], stale: [] },
  }));
  const seeds = Array.from({ length: Math.ceil(confirming / 2) }, (_, at) => runSeed(seed, runs + at));
  for (let left = confirming; ; left--) {
    const { due, standings, ending } = lookAtRace(entrants, { goal: "min", unit: "seed", seeds });
    const entrantAt = (index = 0): (typeof entrants)[number] => entrants[index] as (typeof entrants)[number];
    const leader = entrantAt(standings[0]?.index);
    const had = leader.scored.length + leader.lost.length;
    const isShort = ending !== "limit" && had < WINNER_SEEDS;
    const [next] = [...due, ...(isShort ? [{ index: entrants.indexOf(leader), seed: runSeed(seed, runs + had) }] : [])];
    if (left === 0 || !next)
      return { ...leader, reported: meanOf(leader.values), steps, defaults: entrantAt(count - 1).sample };
    const entrant = entrantAt(next.index);
    const losses = await train(entrant.params, next.seed);
    const [key, loss] = [String(next.seed), losses.at(-1) as number];
    steps += Number.isNaN(loss) ? 1 : losses.length;
    (Number.isNaN(loss) ? entrant.lost : entrant.scored).push(key);
    if (!Number.isNaN(loss)) entrant.values.push(entrant.sample.set(key, loss).get(key) as number);
  }
}

export async function tune(study: Study): ReturnType<typeof confirm> {
  const allotment = allot(study.runs);
  return confirm(study, await explore(study, study.runs - allotment.confirming), allotment);
}

/** One after another. */
export async function repeated<T>(times: number, work: (turn: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let turn = 0; turn < times; turn++) results.push(await work(turn));
  return results;
}

export const geometricMean = (values: number[]): number => Math.exp(meanOf(values.map(Math.log)));
