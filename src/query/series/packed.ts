import type { Fold } from "../../runs/events/follower";
import { MAX_METRIC_NAMES, numeric } from "../../runs/events/tally";

/** One metric in the order that it was logged. The arrays have room beyond `length`. */
export interface PackedColumn {
  length: number;
  /** NaN where the event had none. */
  steps: Float64Array;
  /** Since the run's first event, and never going back. */
  seconds: Float64Array;
  values: Float64Array;
}

/** Plain data, so that it can be stored as it is. */
export interface PackedMetrics {
  points: number;
  columns: Map<string, PackedColumn>;
  /** When the run's first event was, in milliseconds. */
  start: number;
  /** The last time that was parsed. A burst of events shares one. */
  latest: { ts: string; seconds: number };
}

function resized(array: Float64Array, length: number): Float64Array {
  const copy = new Float64Array(length);
  copy.set(array.subarray(0, length));
  return copy;
}

function resize(column: PackedColumn, room: number): void {
  for (const key of ["steps", "seconds", "values"] as const) column[key] = resized(column[key], room);
}

/** Gives back the room that no point fills. */
export function trim(pack: PackedMetrics): void {
  for (const column of pack.columns.values()) resize(column, column.length);
}

function append(pack: PackedMetrics, name: string, step: number, value: number): void {
  let column = pack.columns.get(name);
  if (!column) {
    if (pack.columns.size >= MAX_METRIC_NAMES) return;
    const none = new Float64Array(0);
    column = { length: 0, steps: none, seconds: none, values: none };
    pack.columns.set(name, column);
  }
  const at = column.length++;
  if (at === column.values.length) resize(column, at * 2 + 8);
  const earliest = at === 0 ? 0 : (column.seconds[at - 1] as number);
  column.steps[at] = step;
  column.seconds[at] = Math.max(pack.latest.seconds || 0, earliest);
  column.values[at] = value;
  pack.points++;
}

export const packing: Fold<PackedMetrics> = {
  start: () => ({ points: 0, columns: new Map(), start: Number.NaN, latest: { ts: "", seconds: 0 } }),
  containing: '"metric"',
  // A point takes 24 bytes, and an array grows by doubling.
  bytesOf: ({ points, columns }) => 32 * points + 600 * columns.size,
  add(pack, { ts }, known) {
    if (ts !== pack.latest.ts) {
      const time = Date.parse(ts);
      if (Number.isNaN(pack.start)) pack.start = time;
      pack.latest = { ts, seconds: (time - pack.start) / 1000 };
    }
    if (known?.type !== "metric") return;
    const value = numeric(known.value);
    if (value !== undefined) append(pack, known.name, known.step ?? Number.NaN, value);
  },
};
