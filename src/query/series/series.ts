// One metric over its steps or over time, thinned for a chart without losing a spike.
import { suggest, TrialbookError } from "../../system/errors";
import { packedMetrics } from "./cache";
import { METRIC_AXIS } from "./chart";
import { columnNamed, columnNames, type PackedColumn, type PackedMetrics } from "./packed";

export interface SeriesQuery {
  name: string;
  /** The most points to return. */
  points?: number;
  from?: number;
  to?: number;
  /** `step`; `time`, in seconds since the run's first event; or `metrics.NAME`. */
  x?: string;
  /** The weight of the past in a moving average, from 0 (none) to below 1. */
  smooth?: number;
}

export interface Series {
  name: string;
  /** How many points lie in the range, before thinning. */
  count: number;
  x: number[];
  y: number[];
}

/** `x` never goes down. Except by step, it may repeat. */
export interface Line {
  x: Float64Array;
  y: Float64Array;
}

/** How many of `sorted` are below `limit`, or with `orEqual` not above it. */
export function countBelow(sorted: Float64Array, limit: number, orEqual = false): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const value = sorted[middle] as number;
    if (value < limit || (orEqual && value === limit)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function orderByStep({ length, ...column }: Omit<PackedColumn, "seconds">): Line {
  const [steps, values] = [column.steps.subarray(0, length), column.values.subarray(0, length)];
  let rising = 1;
  while (rising < length && (steps[rising] as number) > (steps[rising - 1] as number)) rising++;
  if (rising === length && !Number.isNaN(steps[0])) return { x: steps, y: values };

  // NaN, which stands for no step, sorts last.
  const sorted = steps.slice().sort();
  let distinct = 0;
  for (const step of sorted) if (!Number.isNaN(step) && step !== sorted[distinct - 1]) sorted[distinct++] = step;
  if (distinct === 0) return { x: sorted.map((_, index) => index), y: values };
  const line = { x: sorted.subarray(0, distinct), y: new Float64Array(distinct) };
  steps.forEach((step, at) => {
    if (!Number.isNaN(step)) line.y[countBelow(line.x, step)] = values[at] as number;
  });
  return line;
}

const ordered = new WeakMap<PackedColumn, { length: number; line: Line }>();

function lineOf(column: PackedColumn, axis?: "time"): Line {
  const { length } = column;
  if (axis === "time") return { x: column.seconds.subarray(0, length), y: column.values.subarray(0, length) };
  const known = ordered.get(column);
  const line = known?.length === length ? known.line : orderByStep(column);
  ordered.set(column, { length, line });
  return line;
}

/**
 * Each value against the other metric's at its step, or at its time if either has no steps, interpolated.
 * Values that share an x all stay, in their own order. They are smoothed in that order too, since the other may fall.
 */
function against(column: PackedColumn, other: PackedColumn, smooth?: number): Line {
  const stepped = [column, other].filter(({ steps, length }) => steps.subarray(0, length).some(Number.isFinite)).length;
  const axis = stepped === 2 || (stepped === 0 && column.length === other.length) ? undefined : "time";
  const [own, scale] = [lineOf(column, axis), lineOf(other, axis)];
  const places = own.x.map((place) => {
    const at = countBelow(scale.x, place, true) - 1;
    const [x0, x1, y0, y1] = [scale.x[at], scale.x[at + 1], scale.y[at], scale.y[at + 1]] as [
      number,
      number,
      number,
      number,
    ];
    return x0 === place ? y0 : y0 + ((y1 - y0) * (place - x0)) / (x1 - x0);
  });
  const order: number[] = [];
  for (let at = 0; at < places.length; at++) if (Number.isFinite(places[at])) order.push(at);
  order.sort((a, b) => (places[a] as number) - (places[b] as number));
  const inOrder = (values: Float64Array): Float64Array => new Float64Array(order).map((at) => values[at] as number);
  return { x: inOrder(places), y: inOrder(smoothed(own, smooth).y) };
}

/** Undefined if the run lacks the metric, or the one that `x` names. */
export function wholeLine(pack: PackedMetrics, { name, x = "step", smooth }: SeriesQuery): Line | undefined {
  const column = columnNamed(pack, name);
  if (!x.startsWith(METRIC_AXIS)) return column && smoothed(lineOf(column, x === "time" ? x : undefined), smooth);
  const other = columnNamed(pack, x.slice(METRIC_AXIS.length));
  return column && other && against(column, other, smooth);
}

/** An exponential moving average, corrected for its start. A value that is not finite stays, and is not averaged. */
function smoothed({ x, y }: Line, weight = 0): Line {
  if (weight === 0) return { x, y };
  const result = new Float64Array(y.length);
  let [sum, total] = [0, 0];
  for (let at = 0; at < y.length; at++) {
    const value = y[at] as number;
    if (Number.isFinite(value)) {
      sum = sum * weight + value * (1 - weight);
      total = total * weight + (1 - weight);
    }
    result[at] = Number.isFinite(value) ? sum / total : value;
  }
  return { x, y: result };
}

/**
 * The indices to draw: both ends, and of each bucket its lowest, its highest and its first value that is not finite.
 * Buckets are of equal width in x, so a sparse stretch beside a dense one keeps its points.
 */
export function thin({ x, y }: Line, points: number): number[] {
  if (y.length <= points) return Array.from(y, (_, index) => index);
  const buckets = Math.max(1, Math.floor((points - 2) / 3));
  const [first, last] = [x[0] as number, x.at(-1) as number];
  const kept = new Set([0, y.length - 1]);
  for (let bucket = 1, index = 0; bucket <= buckets; bucket++) {
    const end = bucket === buckets ? y.length : countBelow(x, first + ((last - first) * bucket) / buckets);
    let [low, high, odd] = [-1, -1, -1];
    for (; index < end; index++) {
      const value = y[index] as number;
      if (!Number.isFinite(value)) {
        if (odd < 0) odd = index;
        continue;
      }
      if (low < 0 || value < (y[low] as number)) low = index;
      if (high < 0 || value > (y[high] as number)) high = index;
    }
    for (const found of [low, high, odd]) if (found >= 0) kept.add(found);
  }
  return [...kept].sort((a, b) => a - b);
}

/**
 * By step, a repeated step has its newer value, and a metric that never has a step is numbered from 0. By time, every
 * value is there. Smoothing runs over the whole series first, so neither the range nor thinning changes a value.
 */
export async function readSeries(runDir: string, query: SeriesQuery, cacheDir?: string): Promise<Series> {
  const { name, points = 1000, from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY } = query;
  const pack = await packedMetrics(runDir, cacheDir);
  const whole = wholeLine(pack, query);
  if (!whole) {
    const missing = columnNamed(pack, name) ? String(query.x).slice(METRIC_AXIS.length) : name;
    const hint = suggest(missing, columnNames(pack));
    throw new TrialbookError("not_found", `the run has no numeric metric "${missing}"`, hint);
  }
  const [start, end] = [countBelow(whole.x, from), countBelow(whole.x, to, true)];
  const [x, y] = [whole.x.subarray(start, end), whole.y.subarray(start, end)];
  const kept = thin({ x, y }, points);
  return { name, count: x.length, x: kept.map((at) => x[at] as number), y: kept.map((at) => y[at] as number) };
}
