// Folds a run's events into some state, and keeps that up to date by reading only the bytes that are new.

import { statSync } from "node:fs";
import { Cache } from "../../system/cache";
import type { Damage } from "../../system/errors";
import { type JsonObject, tryParseObject } from "../../system/formats/json";
import { JsonLines } from "../../system/formats/jsonl";
import { isAbandoned, stopIfAbandoned } from "../../system/threads/ticket";
import { asEnvelope, chunkPaths, lineDamage } from "./chunks";
import type { Envelope, KnownEvent, MetricEvent } from "./vocabulary";
import { asKnown } from "./vocabulary";

export interface Fold<State> {
  start(): State;
  /** A text that every line of interest holds. Other lines, the stream's first aside, are not parsed or checked. */
  containing?: string;
  /** Gets each event once, in order. `known` is the event, if it is a well-formed one of the vocabulary. */
  add(state: State, envelope: Envelope, known: KnownEvent | undefined): void;
  /** Called when the state has caught up with the stream, to make it smaller. */
  settle?(state: State): void;
  /** Roughly how much memory the state takes. By default, as much as its stream. */
  bytesOf?(state: State): number;
}

/** A fold's state, and how far into the stream it has got. It is plain data if the state is. */
export interface Folded<State> {
  state: State;
  /** The size of each chunk when it was last read. */
  sizes: number[];
  /** How much of the last of those was whole lines. */
  read: { bytes: number; lines: number };
  lastSeq: number;
  /** The first few lines that are not events. */
  damage: Damage[];
  /** A last line that is cut short, and may yet be finished. */
  torn: Damage | undefined;
}

const MOST_DAMAGE_KEPT = 20;

/** The start of a line as it is nearly always written, and the rest of a metric's. Matching is faster than parsing. */
const USUAL_LINE =
  /^\{"v":0,"ts":"([\w:.-]*)","run":"(\w*)","seq":(\d+),"event":(?:\{"type":"metric","name":"([ !#-[\]-\uffff]+)","value":(-?\d{1,15}(?:\.\d+)?(?:e[+-]?\d+)?)(?:,"step":(\d{1,15}))?\}\}$)?/;

function usualEvent(text: string, usual: RegExpExecArray): JsonObject | undefined {
  const name = usual[4];
  if (name) return { type: "metric", name, value: Number(usual[5]), step: usual[6] ? Number(usual[6]) : null };
  return text.endsWith("}") ? tryParseObject(text.slice(usual[0].length, -1)) : undefined;
}

/** False if the line is not an event. */
function addLine<State>(fold: Fold<State>, folded: Folded<State>, lines: JsonLines, index: number): boolean {
  const text = lines.text(index);
  if (fold.containing && folded.lastSeq >= 0 && !text.includes(fold.containing)) return true;
  const usual = USUAL_LINE.exec(text);
  const event = usual && usualEvent(text, usual);
  const envelope: Envelope | undefined = event
    ? { v: 0, ts: usual[1] as string, run: usual[2] as string, seq: Number(usual[3]), event }
    : asEnvelope(lines.object(index));
  if (!envelope || envelope.seq <= folded.lastSeq) return envelope !== undefined;
  folded.lastSeq = envelope.seq;
  fold.add(folded.state, envelope, usual?.[4] ? (envelope.event as MetricEvent) : asKnown(envelope.event));
  return true;
}

function addChunk<State>(fold: Fold<State>, folded: Folded<State>, path: string, bytes: Buffer): void {
  const { read, damage } = folded;
  const lines = new JsonLines(bytes);
  for (let index = 0; index < lines.length; index++) {
    if (!addLine(fold, folded, lines, index) && damage.length < MOST_DAMAGE_KEPT)
      damage.push(lineDamage(path, read.lines + index, false));
  }
  read.bytes += lines.offset(lines.length);
  read.lines += lines.length;
  // A last line with no newline is an event if it is whole.
  if (lines.torn && !addLine(fold, folded, lines, lines.length)) folded.torn = lineDamage(path, read.lines, true);
}

function unread<State>(fold: Fold<State>): Folded<State> {
  return { state: fold.start(), sizes: [], read: { bytes: 0, lines: 0 }, lastSeq: -1, damage: [], torn: undefined };
}

/** A stream only grows at its end. Any other change, such as a copy that was under way, means starting again. */
function onlyGrew(before: number[], now: number[]): boolean {
  return before.every((size, at) => (at === before.length - 1 ? (now[at] ?? -1) >= size : now[at] === size));
}

/**
 * `known` with what the run has gained since, or else a fold from the start. Calls with one `known` must not overlap.
 * Abandoned work ends at a chunk's end, from where a later call goes on.
 */
export async function catchUp<State>(runDir: string, fold: Fold<State>, known?: Folded<State>): Promise<Folded<State>> {
  const paths = chunkPaths(runDir);
  const sizes = paths.map((path) => statSync(path).size);
  if (known && Bun.deepEquals(sizes, known.sizes)) return known;
  const folded = known && onlyGrew(known.sizes, sizes) ? known : unread(fold);
  const first = Math.max(0, folded.sizes.length - 1);
  folded.torn = undefined;
  for (const [at, path] of paths.entries().drop(first)) {
    if (at > first && isAbandoned()) return Object.assign(folded, { sizes: sizes.slice(0, at) });
    if (at > first) folded.read = { bytes: 0, lines: 0 };
    const bytes = Buffer.from(await Bun.file(path).slice(folded.read.bytes, sizes[at]).arrayBuffer());
    if (!fold.containing || folded.lastSeq < 0 || bytes.includes(fold.containing)) addChunk(fold, folded, path, bytes);
  }
  folded.sizes = sizes;
  fold.settle?.(folded.state);
  return folded;
}

/** Folds a run's events from the start, and pauses after each chunk, so that the state can be emptied as it goes. */
export async function* foldChunks<State>(runDir: string, fold: Fold<State>): AsyncGenerator<Folded<State>> {
  const folded = unread(fold);
  for (const path of chunkPaths(runDir)) {
    stopIfAbandoned();
    folded.read = { bytes: 0, lines: 0 };
    addChunk(fold, folded, path, Buffer.from(await Bun.file(path).arrayBuffer()));
    yield folded;
  }
}

/** Keeps one fold of the runs that were asked about lately. */
export class Follower<State> {
  private readonly kept: Cache<Folded<State>>;
  private readonly turns = new Map<string, Promise<Folded<State>>>();

  constructor(private readonly fold: Fold<State>) {
    this.kept = new Cache(({ state, sizes }) => fold.bytesOf?.(state) ?? sizes.reduce((sum, size) => sum + size, 0));
  }

  /** As of now. `recover` is asked for an earlier fold if none is kept. The state changes when it is next asked for. */
  of(runDir: string, recover?: () => Folded<State> | undefined): Promise<Folded<State>> {
    const update = async (): Promise<Folded<State>> => {
      stopIfAbandoned();
      const known = this.kept.get(runDir) ?? recover?.();
      // An update that fails halfway must not be built on.
      this.kept.delete(runDir);
      const folded = await catchUp(runDir, this.fold, known);
      this.kept.set(runDir, folded);
      stopIfAbandoned();
      return folded;
    };
    const turn = (this.turns.get(runDir)?.then(update, update) ?? update()).finally(() => {
      if (this.turns.get(runDir) === turn) this.turns.delete(runDir);
    });
    this.turns.set(runDir, turn);
    return turn;
  }
}
