// Which point a tuning tries next, and which it believes in at its end.
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import { draw, pick, type Random, seededRandom, stride } from "../random";
import { isOrdered, nearest, type Point, type SpaceAxis, sizeOf, snap } from "./axes";
import type { SpaceEvidence } from "./evidence";
import { Model, type ModelShape, type Observation } from "./model";

/** Of the models of the loss and of failing. Each proposal hands them on to the next. */
export interface Shapes {
  loss?: ModelShape;
  failing?: ModelShape;
}

export interface ProposalTurn {
  seed: number;
  /** How many proposals came before. */
  index: number;
  /** How many there will be, or the best guess at that. */
  total: number;
  shapes?: Shapes;
}

/** The time to fit a model, and to use one, grows as the cube of the results in it. */
const [MOST_FITTED, MOST_MODELLED] = [120, 200];
const FEWEST_MODELLED = 3;
/** In turns, before a shape is fitted again. */
const LONGEST_KEPT = 8;
/** The model's doubt is taken this many times over. Plain expected improvement stays too near its best to outvote noise. */
const DARING = 3;
const LAST_TURNS = 0.1;
/**
 * Between these shares of the turns, the daring draws back from far corners. Where doubt is less than the noise it stays,
 * and is greater, since runs that lie well around the best say most of where it is.
 */
const [ROAMING, HOMING] = [0.3, 0.6];

export const keyOf = (point: Point): string => point.join();

/** The best half of `most`, and others from all through the ranking, since a model must also know what is poor. */
function thinned(results: readonly Observation[], most: number): readonly Observation[] {
  if (results.length <= most) return results;
  const sorted = results.toSorted((a, b) => a.loss - b.loss);
  const half = most >> 1;
  const rest = (at: number): number => half + Math.floor(((at + 1) * (sorted.length - half - 1)) / half);
  return [...sorted.slice(0, half), ...Array.from({ length: half }, (_, at) => sorted[rest(at)] as Observation)];
}

/** Runs of one point are one result, with less doubt. */
function pooled(results: readonly Observation[]): Observation[] {
  return [...Map.groupBy(results, ({ point }) => keyOf(point)).values()].map((runs) => {
    const weight = runs.reduce((sum, { doubt = 1 }) => sum + 1 / doubt, 0);
    const loss = runs.reduce((sum, { loss, doubt = 1 }) => sum + loss / doubt / weight, 0);
    return { point: (runs[0] as Observation).point, loss, doubt: 1 / weight };
  });
}

/** `start` is the shape of nearly the same results. With `keep` it is not fitted again. */
export function modelOf(
  axes: readonly SpaceAxis[],
  results: readonly Observation[],
  start?: ModelShape,
  keep = false,
): Model {
  // Repeats say most about the noise, so they are pooled only to save time.
  const all = results.length > MOST_FITTED ? pooled(results) : results;
  if (start && keep) return Model.of(axes, thinned(all, MOST_MODELLED), start);
  const fitted = Model.fit(axes, thinned(all, MOST_FITTED), start);
  return all.length > MOST_FITTED ? Model.of(axes, thinned(all, MOST_MODELLED), fitted.shape) : fitted;
}

export function randomPoint(axes: readonly SpaceAxis[], seed: number, index: number): Point {
  return axes.map((axis) => snap(axis, draw(seed, axis.name, index)));
}

/** One of `count` points that between them visit every stretch of every axis: a Latin hypercube. */
function spreadPoint(axes: readonly SpaceAxis[], seed: number, index: number, count: number): Point {
  return axes.map((axis) => {
    const draws = Array.from({ length: count }, (_, at) => draw(seed, `order ${axis.name}`, at));
    const stretch = draws.filter((other) => other < (draws[index] as number)).length;
    return snap(axis, (stretch + draw(seed, axis.name, index)) / count);
  });
}

function neighbour(axes: readonly SpaceAxis[], point: Point, random: Random): Point {
  const step = stride(random, 0.4);
  const sure = Math.floor(random() * axes.length);
  const share = random();
  return axes.map((axis, at) => {
    const here = point[at] as number;
    if (at !== sure && random() > (isOrdered(axis) ? share : share / 4)) return here;
    if (!isOrdered(axis)) return snap(axis, random());
    const move = step();
    return nearest(axis, here + (at === sure ? Math.sign(move) * Math.max(Math.abs(move), 1 / sizeOf(axis)) : move));
  });
}

const [SCATTERED, ROUNDS, NEIGHBOURS, CLIMBERS] = [150, 6, 50, 6];

/** Points by their worth, best first: scattered ones, and then rounds of neighbours of the best. Axes may be of any kind. */
function climb(axes: readonly SpaceAxis[], starts: Point[], worth: (point: Point) => number, random: Random): Point[] {
  const found = new Map<string, [Point, number]>();
  const consider = (points: Point[]): Point[] => {
    for (const point of points) found.getOrInsertComputed(keyOf(point), () => [point, worth(point)]);
    return [...found.values()].sort((a, b) => b[1] - a[1]).map(([point]) => point);
  };
  const around = (centres: Point[]): Point[] =>
    Array.from({ length: NEIGHBOURS }, () => neighbour(axes, pick(random, centres), random));
  const scattered = Array.from({ length: SCATTERED }, () => axes.map((axis) => snap(axis, random())));
  let ranked = consider([...scattered, ...starts, ...around(starts)]);
  for (let round = 0; round < ROUNDS; round++) ranked = consider(around(ranked.slice(0, CLIMBERS - round)));
  return ranked;
}

function expectedGain(gain: number, sd: number): number {
  const z = gain / sd;
  return gain * normalCdf(z, 0, 1) + (sd * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

/** The chance that a run at a point gives a result. */
function survival(
  axes: readonly SpaceAxis[],
  { results, failed }: SpaceEvidence,
  start: ModelShape | undefined,
  keep: boolean,
): { at(point: Point): number; shape?: ModelShape } {
  const [lived, died] = [results[0]?.point, failed[0]];
  if (!lived || !died) return { at: () => 1 };
  const outcomes = [
    ...results.map(({ point }) => ({ point, loss: 0 })),
    ...failed.map((point) => ({ point, loss: 1 })),
  ];
  const model = modelOf(axes, outcomes, start, keep);
  return { shape: model.shape, at: (point) => Math.min(1, Math.max(1e-3, 1 - model.share(point))) ** 4 };
}

function byExpectation(model: Model, results: readonly Observation[]): Point[] {
  return pooled(results)
    .map(({ point }) => ({ point, expected: model.expected(point) }))
    .sort((a, b) => a.expected - b.expected)
    .map(({ point }) => point);
}

/**
 * The point with the most expected improvement on the best that the model believes in, which is not the luckiest run.
 * One that was tried comes again only when no other is left, and one that is pending never: then there is no point.
 */
export function propose(
  axes: readonly SpaceAxis[],
  known: SpaceEvidence,
  turn: ProposalTurn,
): { point?: Point; shapes: Shapes } {
  const { results, failed, pending } = known;
  const { seed, index, total, shapes = {} } = turn;
  const tried = new Set([...results.map(({ point }) => point), ...failed, ...pending].map(keyOf));
  const random = seededRandom(Math.floor(draw(seed, "proposal", index) * 2 ** 31));
  const opening = Math.max(FEWEST_MODELLED, Math.min(2 * axes.length + 2, Math.ceil(total / 3)));
  const isUntried = (point: Point): boolean => !tried.has(keyOf(point));
  if (tried.size < opening || results.length < FEWEST_MODELLED) {
    const first = index < opening ? spreadPoint(axes, seed, index, opening) : randomPoint(axes, seed, index);
    const point = isUntried(first) ? first : climb(axes, [first], random, random).find(isUntried);
    if (point || results.length === 0) return { point, shapes };
  }

  // One more result among many hardly changes a shape.
  const keep = index % Math.min(LONGEST_KEPT, Math.ceil(results.length / 15)) !== 0;
  const model = modelOf(axes, results, shapes.loss, keep);
  const living = survival(axes, known, shapes.failing, keep);
  const leaders = byExpectation(model, thinned(results, MOST_MODELLED)).slice(0, CLIMBERS);
  const forecast = model.forecaster([...failed.slice(-MOST_FITTED), ...pending.slice(-MOST_FITTED)]);
  const bar = Math.min(...[...leaders, ...pending].map((point) => model.expected(point)));
  // What is learned in the last turns comes too late to be used, so they stay with what is known to be good.
  const daring = DARING * Math.min(1, Math.max(0.1, (total - index) / (total * LAST_TURNS) - 0.5));
  const roaming = Math.min(1, Math.max(0, (HOMING - index / total) / (HOMING - ROAMING)));
  const doubt = (sd: number): number =>
    daring < 1 ? daring * sd : sd + (daring - 1) * Math.max(roaming * sd, Math.min(DARING * sd, model.scatter));
  const worth = (point: Point): number => {
    const [mean, sd] = forecast(point);
    const gain = expectedGain(bar - mean, doubt(sd));
    // Far in the tail that is lost to rounding, and the order goes by how far.
    return gain > 1e-12 ? gain * living.at(point) : (bar - mean) / sd / living.at(point);
  };
  const ranked = climb(axes, leaders, worth, random);
  const barred = new Set([...pending, ...failed].map(keyOf));
  const point = ranked.find(isUntried) ?? ranked.find((point) => !barred.has(keyOf(point)));
  return { point, shapes: { loss: model.shape, failing: living.shape } };
}

/** Within this many standard deviations of a run, the model cannot tell two points apart. */
const AS_GOOD = 0.2;

/**
 * The tried points, in the order of their claim to be raced: the one that the model expects most of; the best as it was
 * measured, in case what the model took for noise is real; the least like the first of those as good; and the rest.
 */
export function finalistsOf(axes: readonly SpaceAxis[], results: readonly Observation[], start?: ModelShape): Point[] {
  if (results.length === 0) return [];
  const model = modelOf(axes, results, start);
  const ranked = byExpectation(model, results);
  const first = ranked[0] as Point;
  const bar = model.expected(first) + AS_GOOD * model.scatter;
  const [unlike] = ranked
    .filter((point) => model.expected(point) <= bar)
    .sort((a, b) => model.distance(b, first) - model.distance(a, first));
  const whole = results.filter(({ doubt = 1 }) => doubt <= 1);
  const [measured] = pooled(whole).sort((a, b) => a.loss - b.loss);
  const points = [first, measured?.point ?? first, unlike as Point, ...ranked];
  return [...new Map(points.map((point) => [keyOf(point), point])).values()];
}
