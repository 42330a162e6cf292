// One metric over its steps, thinned for a chart without losing a spike.
import { EventReader } from "../runs/event-reader";
import { asKnown } from "../runs/events";
import { numeric } from "../runs/tally";
import { TrialbookError } from "../system/errors";

export interface SeriesQuery {
  name: string;
  /** The most points to return. */
  points?: number;
  from?: number;
  to?: number;
}

export interface Series {
  name: string;
  /** How many points lie in the range, before thinning. */
  count: number;
  x: number[];
  y: number[];
}

/** The indices to draw: both ends, and of each bucket its lowest, its highest and its first value that is not finite. */
function thin(y: number[], points: number): number[] {
  if (y.length <= points) return y.map((_, index) => index);
  const buckets = Math.max(1, Math.floor((points - 2) / 3));
  const kept = new Set([0, y.length - 1]);
  for (let bucket = 0; bucket < buckets; bucket++) {
    let [low, high, odd] = [-1, -1, -1];
    const end = Math.floor(((bucket + 1) * y.length) / buckets);
    for (let index = Math.floor((bucket * y.length) / buckets); index < end; index++) {
      const value = y[index] as number;
      if (!Number.isFinite(value)) {
        if (odd < 0) odd = index;
        continue;
      }
      if (low < 0 || value < (y[low] as number)) low = index;
      if (high < 0 || value > (y[high] as number)) high = index;
    }
    for (const index of [low, high, odd]) if (index >= 0) kept.add(index);
  }
  return [...kept].sort((a, b) => a - b);
}

/** Ordered by step, with the newer value of a repeated step. A metric that never has a step is numbered from 0. */
export async function readSeries(runDir: string, query: SeriesQuery): Promise<Series> {
  const { name, points = 1000, from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY } = query;
  const stepped = new Map<number, number>();
  const unstepped = new Map<number, number>();
  for await (const envelopes of new EventReader(runDir).scan(-1, { containing: '"metric"' })) {
    for (const envelope of envelopes) {
      const event = envelope.event.name === name ? asKnown(envelope.event) : undefined;
      const value = event?.type === "metric" ? numeric(event.value) : undefined;
      if (event?.type !== "metric" || value === undefined) continue;
      if (event.step == null) unstepped.set(unstepped.size, value);
      else stepped.set(event.step, value);
    }
  }
  const values = stepped.size > 0 ? stepped : unstepped;
  if (values.size === 0) throw new TrialbookError("not_found", `the run has no numeric metric "${name}"`);
  const x = [...Float64Array.from(values.keys()).sort()].filter((step) => step >= from && step <= to);
  const y = x.map((step) => values.get(step) as number);
  const kept = thin(y, points);
  return { name, count: x.length, x: kept.map((at) => x[at] as number), y: kept.map((at) => y[at] as number) };
}
