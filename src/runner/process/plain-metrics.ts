// A fast lane for the line that workloads print by the million: a numeric metric with its fields in the usual order.
// It records exactly what the general path would, and leaves every other line to it.

import type { EventLog } from "../../runs/events/log";
import { MAX_METRIC_NAMES } from "../../runs/events/tally";
import { NumberScanner } from "../../system/formats/number-scanner";

/** A line up to its value. The name is printable ASCII with no space or escape, so every space is padding. */
const OPENING = /^\{"type": ?"metric", ?"name": ?"([!#-[\]-~]+)", ?"value":/;
const LONGEST_OPENING = 300;
const [NEWLINE, SPACE, COMMA, BRACE] = [10, 32, 44, 125];

/** Some text of at least 4 bytes, to be recognised 4 at a time. */
class Phrase {
  readonly length: number;
  private readonly view: DataView;

  constructor(text: string) {
    this.length = text.length;
    this.view = new DataView(new TextEncoder().encode(text).buffer);
  }

  isAt(view: DataView, start: number): boolean {
    if (start + this.length > view.byteLength) return false;
    const last = this.length - 4;
    for (let at = 0; at < last; at += 4)
      if (view.getInt32(start + at, true) !== this.view.getInt32(at, true)) return false;
    return view.getInt32(start + last, true) === this.view.getInt32(last, true);
  }
}

const pastSpace = (bytes: Buffer, at: number): number => (bytes[at] === SPACE ? at + 1 : at);

const STEP = new Phrase('"step":');

interface Opening {
  name: string;
  printed: Phrase;
  compact: Uint8Array;
  /** The one that followed it last time. Workloads go round their metrics in one order. */
  next: Opening | undefined;
}

export class PlainMetrics {
  private readonly openings = new Map<string, Opening>();
  private readonly numbers = new NumberScanner();
  private latest: Opening | undefined;

  constructor(private readonly log: EventLog) {}

  /** Records such lines from `start` for as long as they come, and returns where they end. */
  record(bytes: Buffer, start: number): number {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { writer, tally } = this.log;
    for (let at = start; ; ) {
      const expected = this.latest?.next;
      const opening = expected?.printed.isAt(view, at) ? expected : this.learn(bytes, at);
      if (!opening) return at;
      const from = pastSpace(bytes, at + opening.printed.length);
      let end = this.numbers.read(bytes, from);
      const { value } = this.numbers;
      if (end > 0 && bytes[end] === COMMA) {
        end = pastSpace(bytes, end + 1);
        if (!STEP.isAt(view, end)) return at;
        end = this.numbers.read(bytes, pastSpace(bytes, end + STEP.length));
      }
      if (end === 0 || bytes[end] !== BRACE || bytes[end + 1] !== NEWLINE) return at;
      writer.addWithoutSpaces(opening.compact, bytes, from, end + 1);
      tally.addMetric(opening.name, value);
      this.latest = opening;
      at = end + 2;
    }
  }

  private learn(bytes: Buffer, start: number): Opening | undefined {
    const [text, name] = OPENING.exec(bytes.toString("latin1", start, start + LONGEST_OPENING)) ?? [];
    if (!text || !name) return undefined;
    if (this.openings.size >= MAX_METRIC_NAMES && !this.openings.has(text)) return undefined;
    const opening = this.openings.getOrInsertComputed(text, () => ({
      name,
      printed: new Phrase(text),
      compact: new TextEncoder().encode(text.replaceAll(" ", "")),
      next: undefined,
    }));
    if (this.latest) this.latest.next = opening;
    return opening;
  }
}
