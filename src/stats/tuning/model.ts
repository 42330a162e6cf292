// A Gaussian process over noisy losses: what it expects at any point, and how sure it is.
import { conjugateGradient } from "fmin/index.js";
import { isOrdered, type Point, type SpaceAxis } from "./axes";
import { Covariance, Kernel } from "./kernel";

export interface Observation {
  point: Point;
  loss: number;
  /** Its variance, in that of one run: 1 by default, and more for a guess. */
  doubt?: number;
}

/** What is fitted, all as logs: a length for each axis, the noise's share of variance, and where poor losses flatten. */
export type ModelShape = number[];

const LEAST_NOISE = 1e-7;
const MOST_UNITS = 1e4;

function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] as number) * (b[at] as number);
  return total;
}

/** Losses are measured from their lower quartile, in a unit that the poorer half cannot change. */
interface Scale {
  origin: number;
  unit: number;
}

function scaleOf(observations: readonly Observation[]): Scale {
  const sorted = observations.map(({ loss }) => loss).sort((a, b) => a - b);
  const least = sorted[0] as number;
  const unit = (sorted.slice(sorted.length >> 1).find((loss) => loss > least) ?? least + 1) - least || 1;
  return { origin: sorted[sorted.length >> 2] as number, unit };
}

/** The centre and spread of what is believed of each part of a shape, before any result. */
function priorOf(axes: number): [centre: number, spread: number][] {
  const length: [number, number] = [Math.log(0.35 * Math.sqrt(axes)), 1];
  return [...Array.from({ length: axes }, () => length), [Math.log(0.01), 3], [1.5, 2]];
}

export class Model {
  private readonly kernel: Kernel;
  private readonly points: Point[];
  private readonly noises: number[];
  private readonly covariance: Covariance;
  private readonly units: number[];
  private readonly span: [number, number];
  private readonly level: number;
  private readonly weights: Float64Array;
  /** Of the signal. */
  private readonly variance: number;

  private constructor(
    ordered: readonly boolean[],
    observations: readonly Observation[],
    scale: Scale,
    readonly shape: ModelShape,
  ) {
    this.kernel = new Kernel(ordered, shape.slice(0, -2));
    this.points = observations.map(({ point }) => point);
    this.noises = observations.map(({ doubt = 1 }) => LEAST_NOISE + doubt * this.noise);
    this.covariance = new Covariance(this.kernel, this.points, this.noises);
    // One run that diverged must not hide the differences among the good ones, so poor losses grow as their log.
    this.units = observations.map(({ loss }) => Math.min(MOST_UNITS, (loss - scale.origin) / scale.unit));
    const values = Float64Array.from(this.units, (unit) =>
      unit > 0 ? this.knee * Math.log1p(unit / this.knee) : unit,
    );
    this.span = [Math.min(...values), Math.max(...values)];
    const shares = this.covariance.solve(new Float64Array(values.length).fill(1));
    this.level = dot(shares, values) / shares.reduce((sum, share) => sum + share);
    const residuals = values.map((value) => value - this.level);
    this.weights = this.covariance.solve(residuals.slice());
    this.variance = Math.max(1e-12, dot(residuals, this.weights) / values.length);
  }

  /** With a shape that was fitted before. */
  static of(axes: readonly SpaceAxis[], observations: readonly Observation[], shape: ModelShape): Model {
    return new Model(axes.map(isOrdered), observations, scaleOf(observations), shape);
  }

  /** With the likeliest shape. From `start`, which was fitted to nearly the same results, a few steps suffice. */
  static fit(axes: readonly SpaceAxis[], observations: readonly Observation[], start?: ModelShape): Model {
    const [ordered, prior] = [axes.map(isOrdered), priorOf(axes.length)];
    const scale = scaleOf(observations);
    // So that the optimiser's first step, of length one, is about right.
    const pace = 1 / (4 + observations.length / 8);
    let best: { model: Model; cost: number } | undefined;
    const costOf = (shape: ModelShape, gradient: number[]): number => {
      gradient.fill(0);
      if (shape.some((part) => !(Math.abs(part) < 20))) return Number.POSITIVE_INFINITY;
      const model = new Model(ordered, observations, scale, [...shape]);
      let cost = model.surprise(gradient);
      for (const [at, [centre, spread]] of prior.entries()) {
        const off = ((shape[at] as number) - centre) / spread;
        cost += (off * off) / 2;
        gradient[at] = pace * ((gradient[at] as number) + off / spread);
      }
      if (!best || cost < best.cost) best = { model, cost };
      return Number.isNaN(cost) ? Number.POSITIVE_INFINITY : pace * cost;
    };
    conjugateGradient(costOf, start ?? prior.map(([centre]) => centre), { maxIterations: start ? 2 : 12 });
    return (best as { model: Model }).model;
  }

  private get noise(): number {
    return Math.exp(this.shape.at(-2) as number);
  }

  private get knee(): number {
    return Math.exp(this.shape.at(-1) as number);
  }

  /** Minus the log of the losses' likelihood. Its derivatives by the shape are added to `gradient`. */
  private surprise(gradient: number[]): number {
    const { points, weights, variance, knee, kernel } = this;
    let surprise = (points.length * Math.log(variance) + this.covariance.logDeterminant()) / 2;
    let [byNoise, byKnee] = [0, 0];
    for (const [at, point] of points.entries()) {
      const column = this.covariance.inverseColumn(at);
      const pull = (weights[at] as number) / variance;
      for (let other = at + 1; other < points.length; other++) {
        const factor = (column[other] as number) - pull * (weights[other] as number);
        kernel.addSlopes(point, points[other] as Point, factor, gradient);
      }
      byNoise +=
        (((column[at] as number) - pull * (weights[at] as number)) * ((this.noises[at] as number) - LEAST_NOISE)) / 2;
      const over = Math.max(0, this.units[at] as number) / knee;
      const [flat, share] = [Math.log1p(over), over / (1 + over)];
      surprise += flat;
      byKnee += pull * knee * (flat - share) - share;
    }
    gradient.splice(-2, 2, byNoise, byKnee);
    return surprise;
  }

  private likeness(point: Point, points: readonly Point[]): Float64Array {
    const row = new Float64Array(points.length);
    for (let at = 0; at < row.length; at++) row[at] = this.kernel.between(point, points[at] as Point);
    return row;
  }

  /** On the model's own scale, which keeps the order of losses. */
  expected(point: Point): number {
    return this.level + dot(this.likeness(point, this.points), this.weights);
  }

  /** Where `expected` lies between the least loss, at 0, and the greatest, at 1. */
  share(point: Point): number {
    const [least, most] = this.span;
    return (this.expected(point) - least) / (most - least || 1);
  }

  /** The standard deviation of one run, on that scale. */
  get scatter(): number {
    return Math.sqrt(this.variance * this.noise);
  }

  /** In lengths of the kernel: at 1, two points have little to do with each other. */
  distance(a: Point, b: Point): number {
    return this.kernel.distance(a, b) / Math.sqrt(5);
  }

  /** What is expected at a point, and how far off that may be. Nothing is left to learn at the `settled` ones. */
  forecaster(settled: readonly Point[]): (point: Point) => [mean: number, sd: number] {
    const points = [...this.points, ...settled];
    const noises = [...this.noises, ...settled.map(() => LEAST_NOISE + this.noise / 4)];
    const covariance = settled.length > 0 ? new Covariance(this.kernel, points, noises) : this.covariance;
    return (point) => {
      const row = this.likeness(point, points);
      const mean = this.level + dot(this.weights, row);
      covariance.whiten(row);
      return [mean, Math.sqrt(this.variance * Math.max(1e-14, 1 - dot(row, row)))];
    };
  }
}
