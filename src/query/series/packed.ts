// A run's numeric metrics as columns of floats, brought up to date by reading only the events that are new.
import { statSync } from "node:fs";
import { EventReader } from "../../runs/events/reader";
import { MAX_METRIC_NAMES, numeric } from "../../runs/events/tally";
import { asKnown } from "../../runs/events/vocabulary";
import { listFolder } from "../../system/files";
import { isObject } from "../../system/formats/json";
import { JsonLines } from "../../system/formats/jsonl";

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

function append(pack: PackedMetrics, { name, step, value }: Point, seconds: number): void {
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

/** A metric's line as it is nearly always written. Matching it is several times faster than parsing it exactly. */
const USUAL_LINE =
  /^\{"v":0,"ts":"([\w:.-]*)","run":"\w*","seq":(\d+),"event":\{"type":"metric","name":"([ !#-[\]-\uffff]+)","value":(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)(?:,"step":(\d{1,15}))?\}\}$/;

interface Point {
  ts: string;
  seq: number;
  name: string;
  value: number;
  step: number;
}

function pointAt(lines: JsonLines, index: number): Point | undefined {
  const text = lines.text(index);
  const usual = USUAL_LINE.exec(text);
  if (usual) {
    const [ts, name] = [usual[1] as string, usual[3] as string];
    return { ts, seq: Number(usual[2]), name, value: Number(usual[4]), step: Number(usual[5]) };
  }
  const { ts, seq, event } = (text.includes('"metric"') && lines.object(index)) || {};
  const metric = isObject(event) ? asKnown(event) : undefined;
  if (metric?.type !== "metric" || typeof seq !== "number") return undefined;
  const value = numeric(metric.value);
  return value === undefined
    ? undefined
    : { ts: String(ts), seq, name: metric.name, value, step: metric.step ?? Number.NaN };
}

/** A stream only grows at its end. Any other change, such as a copy that was under way, means starting again. */
function onlyGrew(before: number[], now: number[]): boolean {
  return before.every((size, at) => (at === before.length - 1 ? (now[at] ?? -1) >= size : now[at] === size));
}

/** `known` with what the run has gained since, or else a new pack. Calls for one pack must not overlap. */
export async function updatePack(runDir: string, known: PackedMetrics): Promise<PackedMetrics> {
  const names = listFolder(runDir).filter((name) => /^events-\d+\.jsonl$/.test(name));
  const chunks = names.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).map((name) => `${runDir}/${name}`);
  const sizes = chunks.map((path) => statSync(path).size);
  if (Bun.deepEquals(sizes, known.sizes)) return known;
  const pack = onlyGrew(known.sizes, sizes) ? known : emptyPack();
  let start = Date.parse((await new EventReader(runDir).get(0))?.ts ?? "");
  let [lastTs, seconds] = ["", 0];
  for (const path of chunks.slice(Math.max(0, pack.sizes.length - 1))) {
    const bytes = Buffer.from(await Bun.file(path).arrayBuffer());
    if (!bytes.includes('"metric"')) continue;
    const lines = new JsonLines(bytes);
    // One past the end too: a last line with no newline is an event if it is whole.
    for (let index = 0; index <= lines.length; index++) {
      const point = pointAt(lines, index);
      if (!point || point.seq <= pack.lastSeq) continue;
      pack.lastSeq = point.seq;
      if (point.ts !== lastTs) {
        const time = Date.parse(point.ts);
        if (Number.isNaN(start)) start = time;
        [lastTs, seconds] = [point.ts, (time - start) / 1000];
      }
      append(pack, point, seconds);
    }
  }
  pack.sizes = sizes;
  return pack;
}
