// Reads a run's events. Any one event, or the tail, costs a binary search and one chunk, whatever the run's length.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { Damage } from "../../system/errors";
import { JsonLines } from "../../system/formats/jsonl";
import { stopIfAbandoned } from "../../system/threads/ticket";
import { asEnvelope, chunkPaths, lineDamage } from "./chunks";
import type { Envelope } from "./vocabulary";

/** The start of a line as ADB and we write it. Other layouts are read too, by parsing the whole line. */
const SEQ_IN_PREFIX = /^\{"v":\d+,"ts":"[^"]*","run":"[^"]*","seq":(\d+),/;
const PREFIX_BYTES = 160;
const MOST_FROM_THE_END = 200;

/** The first index in [0, length) whose key is above `seq`. An index with no key takes the next one's. */
async function firstAbove(
  length: number,
  seq: number,
  keyAt: (index: number) => number | undefined | Promise<number | undefined>,
): Promise<number> {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    let key: number | undefined;
    for (let index = middle; key === undefined && index < high; index++) key = await keyAt(index);
    if (key === undefined || key > seq) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Chunk {
  private readonly lines: JsonLines;

  constructor(
    readonly path: string,
    readonly bytes: Buffer,
  ) {
    this.lines = new JsonLines(bytes);
  }

  /** A last line with no newline counts: it is an event if it parses. */
  get length(): number {
    return this.lines.length + (this.lines.torn ? 1 : 0);
  }

  envelope(index: number): Envelope | undefined {
    return asEnvelope(this.lines.object(index));
  }

  seq(index: number): number | undefined {
    const match = index < this.lines.length && SEQ_IN_PREFIX.exec(this.lines.text(index, PREFIX_BYTES));
    return match ? Number(match[1]) : this.envelope(index)?.seq;
  }

  indexAbove(seq: number): Promise<number> {
    return firstAbove(this.length, seq, (index) => this.seq(index));
  }

  damage(index: number): Damage {
    return lineDamage(this.path, index, index === this.lines.length);
  }
}

/** The events that were on disk when it was made, and any added to its last chunk since. */
export class EventReader {
  private readonly paths: string[];
  private loaded: Chunk | undefined;

  constructor(runDir: string) {
    this.paths = chunkPaths(runDir);
  }

  /** The events above `after`, in order, a few hundred at a time. Chunks that do not hold the text `containing` are skipped. */
  async *scan(after = -1, containing?: string): AsyncGenerator<Envelope[]> {
    const first = after < 0 ? 0 : await this.chunkHolding(after + 1);
    for (const path of this.paths.slice(first)) {
      const bytes = await readBytes(path);
      if (containing && !bytes.includes(containing)) continue;
      const chunk = new Chunk(path, bytes);
      for (let index = after < 0 ? 0 : await chunk.indexAbove(after); index < chunk.length; ) {
        const envelopes: Envelope[] = [];
        for (const end = Math.min(index + 256, chunk.length); index < end; index++) {
          const envelope = chunk.envelope(index);
          if (envelope && envelope.seq > after) envelopes.push(envelope);
        }
        if (envelopes.length > 0) yield envelopes;
      }
    }
  }

  async get(seq: number): Promise<Envelope | undefined> {
    const [envelope] = await this.last(1, seq + 1);
    return envelope?.seq === seq ? envelope : undefined;
  }

  /** The last `count` events below `before`, in order. With `anyOf`, chunks that hold none of those texts are skipped. */
  async last(count: number, before = Number.POSITIVE_INFINITY, anyOf?: readonly string[]): Promise<Envelope[]> {
    const newest = Number.isFinite(before) || anyOf ? undefined : this.newest(count);
    if (newest) return newest;
    const found: Envelope[] = [];
    const start = Number.isFinite(before) ? await this.chunkHolding(before - 1) : this.paths.length - 1;
    for (let number = start; number >= 0 && found.length < count && this.paths.length > 0; number--) {
      const chunk = await this.load(number);
      if (anyOf && !anyOf.some((text) => chunk.bytes.includes(text))) continue;
      for (let index = (await chunk.indexAbove(before - 1)) - 1; index >= 0 && found.length < count; index--) {
        const envelope = chunk.envelope(index);
        if (envelope) found.push(envelope);
      }
    }
    return found.reverse();
  }

  /** What is wrong with the very end of the stream, where a crash leaves its mark. */
  async damageAtEnd(): Promise<Damage | undefined> {
    if (this.paths.length === 0) return undefined;
    const chunk = await this.load(this.paths.length - 1);
    return chunk.length > 0 && !chunk.envelope(chunk.length - 1) ? chunk.damage(chunk.length - 1) : undefined;
  }

  /** One above the last `seq`. */
  async count(): Promise<number> {
    const [last] = await this.last(1);
    return last ? last.seq + 1 : 0;
  }

  /** Undefined unless the last few kilobytes hold that many. A live page asks for them all the time. */
  private newest(count: number): Envelope[] | undefined {
    const path = this.paths.at(-1);
    if (!path || count > MOST_FROM_THE_END) return undefined;
    const lines = new JsonLines(readEnd(path, 4096 + 512 * count));
    const found: Envelope[] = [];
    // The first line may be the end of a longer one.
    for (let index = lines.length - (lines.torn ? 0 : 1); index > 0 && found.length < count; index--) {
      const envelope = asEnvelope(lines.object(index));
      if (envelope) found.push(envelope);
    }
    return found.length === count ? found.reverse() : undefined;
  }

  private async chunkHolding(seq: number): Promise<number> {
    if (this.paths.length <= 1) return 0;
    return Math.max(0, (await firstAbove(this.paths.length, seq, (number) => this.firstSeq(number))) - 1);
  }

  private async firstSeq(number: number): Promise<number | undefined> {
    const match = SEQ_IN_PREFIX.exec(readStart(this.paths[number] as string));
    if (match) return Number(match[1]);
    const chunk = await this.load(number);
    for (let index = 0; index < chunk.length; index++) {
      const seq = chunk.seq(index);
      if (seq !== undefined) return seq;
    }
    return undefined;
  }

  private async load(number: number): Promise<Chunk> {
    const path = this.paths[number] as string;
    if (this.loaded?.path !== path) this.loaded = new Chunk(path, await readBytes(path));
    return this.loaded;
  }
}

/** Not through a thread: a search makes several of these small reads in a row. */
function readStart(path: string): string {
  const bytes = Buffer.alloc(PREFIX_BYTES);
  const fd = openSync(path, "r");
  try {
    return bytes.toString("latin1", 0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}

function readEnd(path: string, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  const fd = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, length, Math.max(0, fstatSync(fd).size - length)));
  } finally {
    closeSync(fd);
  }
}

async function readBytes(path: string): Promise<Buffer> {
  stopIfAbandoned();
  return Buffer.from(await Bun.file(path).arrayBuffer());
}
