import type { Fold } from "../../runs/events/follower";
import { MAX_METRIC_NAMES, numeric } from "../../runs/events/tally";
import { FEW_METRICS, type Places, placesOf } from "../run/stats";

const PARTS = ["steps", "seconds", "values"] as const;
const SHORT = 500;

/** One metric in the order that it was logged. The arrays have room beyond `length`. */
export interface PackedColumn {
  length: number;
  /** NaN where the event had none. */
  steps: Float64Array;
  /** Since the run's first event, and never going back. */
  seconds: Float64Array;
  values: Float64Array;
}

/** A run's many short columns in one array, since arrays of their own would weigh far more than their points. */
interface ShortColumns {
  /** Runs that have the same names share this. */
  places: Places;
  /** Where each column starts in `cells`, and then where the last ends. It holds its steps, seconds and values in turn. */
  starts: Int32Array;
  cells: Float64Array;
}

/** Plain data, so that it can be stored as it is. */
export interface PackedMetrics {
  points: number;
  /** Read them through `columnNamed`, since some may be in `short` instead. */
  columns: Map<string, PackedColumn>;
  short?: ShortColumns;
  /** How many metrics there are. */
  names: number;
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
  for (const key of PARTS) column[key] = resized(column[key], room);
}

/** Gives back the room that no point fills. */
export function trim(pack: PackedMetrics): void {
  for (const column of pack.columns.values()) resize(column, column.length);
}

export function columnNamed({ columns, short }: PackedMetrics, name: string): PackedColumn | undefined {
  const own = columns.get(name);
  const place = own ? undefined : short?.places.get(name);
  if (!short || place === undefined) return own;
  const start = short.starts[place] as number;
  const length = ((short.starts[place + 1] as number) - start) / PARTS.length;
  const part = (at: number): Float64Array => short.cells.subarray(start + at * length, start + (at + 1) * length);
  return { length, steps: part(0), seconds: part(1), values: part(2) };
}

export function columnNames({ columns, short }: PackedMetrics): string[] {
  return [...new Set([...(short?.places.keys() ?? []), ...columns.keys()])];
}

/** Done once. A column that grows later is moved out again. */
function gatherShort(pack: PackedMetrics): void {
  if (pack.short || pack.columns.size <= FEW_METRICS) return;
  const short = [...pack.columns].filter(([, { length }]) => length <= SHORT);
  const cells = new Float64Array(PARTS.length * short.reduce((sum, [, { length }]) => sum + length, 0));
  const starts = new Int32Array(short.length + 1);
  let end = 0;
  for (const [place, [name, column]] of short.entries()) {
    for (const key of PARTS) for (let at = 0; at < column.length; at++) cells[end++] = column[key][at] as number;
    starts[place + 1] = end;
    pack.columns.delete(name);
  }
  pack.columns = new Map(pack.columns);
  pack.short = { places: placesOf(short.map(([name]) => name)), starts, cells };
}

const NONE = new Float64Array(0);

function append(pack: PackedMetrics, name: string, step: number, value: number): void {
  let column = pack.columns.get(name);
  if (!column) {
    column = columnNamed(pack, name);
    if (!column && pack.names >= MAX_METRIC_NAMES) return;
    if (!column) pack.names++;
    column ??= { length: 0, steps: NONE, seconds: NONE, values: NONE };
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
  start: () => ({ points: 0, names: 0, columns: new Map(), start: Number.NaN, latest: { ts: "", seconds: 0 } }),
  containing: '"metric"',
  // A point takes 24 bytes, and an array grows by doubling.
  bytesOf: ({ points, columns, names }) => 32 * points + 600 * columns.size + 10 * names,
  settle: gatherShort,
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
