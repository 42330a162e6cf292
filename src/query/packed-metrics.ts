// A run's numeric metrics as columns of floats, brought up to date by reading only the events that are new.
import { statSync } from "node:fs";
import { EventReader } from "../runs/event-reader";
import { asKnown } from "../runs/events";
import { MAX_METRIC_NAMES, numeric } from "../runs/tally";
import { listFolder } from "../system/files";

/** One metric in the order that it was logged. The arrays have room beyond `length`. */
export interface Column {
  length: number;
  /** NaN where the event had none. */
  steps: Float64Array;
  /** Since the run's first event, and never going back. */
  seconds: Float64Array;
  values: Float64Array;
}

/** Plain data, so that it can be stored as it is. */
export interface PackedMetrics {
  /** The size of each chunk when it was last read. */
  sizes: number[];
  lastSeq: number;
  points: number;
  columns: Map<string, Column>;
}

export function emptyPack(): PackedMetrics {
  return { sizes: [], lastSeq: -1, points: 0, columns: new Map() };
}

function resized(array: Float64Array, length: number): Float64Array {
  const copy = new Float64Array(length);
  copy.set(array.subarray(0, length));
  return copy;
}

function resize(column: Column, room: number): void {
  for (const key of ["steps", "seconds", "values"] as const) column[key] = resized(column[key], room);
}

/** Gives back the room that no point fills. */
export function trim(pack: PackedMetrics): void {
  for (const column of pack.columns.values()) resize(column, column.length);
}

function append(pack: PackedMetrics, name: string, step: number, seconds: number, value: number): void {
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
  column.seconds[at] = Math.max(seconds || 0, earliest);
  column.values[at] = value;
  pack.points++;
}

function chunkSizes(runDir: string): number[] {
  const chunks = listFolder(runDir).filter((name) => name.startsWith("events-"));
  return chunks.sort().map((name) => statSync(`${runDir}/${name}`).size);
}

/** A stream only grows at its end. Any other change, such as a copy that was under way, means starting again. */
function onlyGrew(before: number[], now: number[]): boolean {
  return before.every((size, at) => (at === before.length - 1 ? (now[at] ?? -1) >= size : now[at] === size));
}

/** `known` with what the run has gained since, or else a new pack. Calls for one pack must not overlap. */
export async function updatePack(runDir: string, known: PackedMetrics): Promise<PackedMetrics> {
  const sizes = chunkSizes(runDir);
  if (Bun.deepEquals(sizes, known.sizes)) return known;
  const pack = onlyGrew(known.sizes, sizes) ? known : emptyPack();
  const reader = new EventReader(runDir);
  let start = Date.parse((await reader.get(0))?.ts ?? "");
  let [lastTs, seconds] = ["", 0];
  for await (const envelopes of reader.scan(pack.lastSeq, { containing: '"metric"' })) {
    for (const { seq, ts, event } of envelopes) {
      pack.lastSeq = seq;
      const metric = event.type === "metric" ? asKnown(event) : undefined;
      if (metric?.type !== "metric") continue;
      if (ts !== lastTs) {
        if (Number.isNaN(start)) start = Date.parse(ts);
        [lastTs, seconds] = [ts, (Date.parse(ts) - start) / 1000];
      }
      const value = numeric(metric.value);
      if (value !== undefined) append(pack, metric.name, metric.step ?? Number.NaN, seconds, value);
    }
  }
  pack.sizes = sizes;
  return pack;
}
