// Appends a new run's events to its chunks.
import { open } from "node:fs/promises";
import { LineAppender } from "../../system/formats/jsonl";
import { chunkPath } from "./chunks";

const CHUNK_BYTES = 1_000_000;

const EVENT_KEY = ',"event":';
const [ZERO, NINE, COLON] = [48, 57, 58];
const LAST_DIGIT_OF_TIME = '{"v":0,"ts":"2026-01-01T00:00:00.000'.length - 1;
const NO_PREFIX: Buffer = Buffer.alloc(0);
const LARGEST_KEPT_BUFFER = 4 << 20;

/** Events gather until `flush`, so a burst of them costs one timestamp and one write. */
export class EventWriter {
  private chunkNumber = 1;
  private chunk: LineAppender;
  private nextSeq = 0;
  private writtenSeq = 0;
  private pending = Buffer.allocUnsafe(4096);
  private length = 0;
  /** The last envelope up to its event, with the time of this burst. Empty until the burst has an event. */
  private prefix = NO_PREFIX;
  private ts = "";
  private time: number | undefined;

  /** `onWritten` gets the bytes of whole envelopes once they are in the file, and must copy any that it keeps. */
  constructor(
    private readonly runDir: string,
    private readonly runId: string,
    private readonly onWritten?: (lines: Buffer) => void,
  ) {
    this.chunk = new LineAppender(chunkPath(runDir, 1));
  }

  /** The events that follow happened at this time, in milliseconds; if undefined, at the time that they are added. */
  setTime(time: number | undefined): void {
    if (time !== this.time && !this.retime(time)) this.prefix = NO_PREFIX;
    this.time = time;
  }

  /** `event` is the compact, strict JSON of an object. */
  add(event: string): void {
    this.open(Buffer.byteLength(event));
    this.finish(this.length + this.pending.write(event, this.length));
  }

  /** Adds the event that is `opening` and then that range of `source`, which must have no space inside a string. */
  addWithoutSpaces(opening: Uint8Array, source: Uint8Array, start: number, end: number): void {
    this.open(opening.length + end - start);
    const { pending } = this;
    pending.set(opening, this.length);
    let at = this.length + opening.length;
    for (let from = start; from < end; from++) {
      const byte = source[from] as number;
      if (byte !== 32) pending[at++] = byte;
    }
    this.finish(at);
  }

  /** If the write fails, what was not written is dropped and its numbers are used again, so `seq` has no gap. */
  flush(): void {
    if (this.length === 0) return;
    const bytes = this.pending.subarray(0, this.length);
    this.length = 0;
    if (this.pending.length > LARGEST_KEPT_BUFFER) this.pending = Buffer.allocUnsafe(4096);
    let written = 0;
    try {
      while (written < bytes.length) {
        const end = this.endOfWhatFits(bytes, written);
        if (end > written) this.chunk.append(bytes.subarray(written, end));
        else this.roll();
        written = Math.max(written, end);
      }
    } catch (error) {
      this.nextSeq = this.writtenSeq + bytes.subarray(0, written).filter((byte) => byte === 10).length;
      throw error;
    } finally {
      this.writtenSeq = this.nextSeq;
      if (written > 0) this.onWritten?.(bytes.subarray(0, written));
    }
  }

  /** Makes all that has been flushed durable, while this thread goes on. */
  async syncInBackground(): Promise<void> {
    for (let number = 1; number <= this.chunkNumber; number++) {
      await using chunk = await open(chunkPath(this.runDir, number), "r");
      await chunk.sync();
    }
  }

  /** Makes the last chunk durable, and surfaces a write error that a network file system reports late. */
  close(sync = true): void {
    try {
      if (sync) this.chunk.sync();
    } finally {
      this.chunk.close();
    }
  }

  /** Writes an envelope up to its event, with room for `size` bytes of that. */
  private open(size: number): void {
    if (this.length === 0 || !this.countOn()) {
      if (this.length === 0 || this.prefix === NO_PREFIX || this.time !== undefined)
        this.ts = new Date(this.time ?? Date.now()).toISOString();
      this.prefix = Buffer.from(`{"v":0,"ts":"${this.ts}","run":"${this.runId}","seq":${this.nextSeq}${EVENT_KEY}`);
    }
    this.nextSeq++;
    const needed = this.length + this.prefix.length + size + 2;
    if (needed > this.pending.length) {
      const larger = Buffer.allocUnsafe(Math.max(needed, 2 * this.pending.length));
      this.pending.copy(larger, 0, 0, this.length);
      this.pending = larger;
    }
    this.pending.set(this.prefix, this.length);
    this.length += this.prefix.length;
  }

  /** Rewrites the prefix's milliseconds, which is faster than writing it anew. False if more of its time would change. */
  private retime(time: number | undefined): boolean {
    const { prefix, time: before } = this;
    if (prefix === NO_PREFIX || time === undefined || before === undefined) return false;
    if (Math.floor(time / 1000) !== Math.floor(before / 1000)) return false;
    for (let at = LAST_DIGIT_OF_TIME, rest = Math.floor(time) % 1000; at > LAST_DIGIT_OF_TIME - 3; at--) {
      prefix[at] = ZERO + (rest % 10);
      rest = Math.floor(rest / 10);
    }
    return true;
  }

  /** Adds one to the prefix's seq, which is faster than writing it anew. False if that needs another digit, or there is none. */
  private countOn(): boolean {
    const { prefix } = this;
    if (prefix === NO_PREFIX) return false;
    let at = prefix.length - EVENT_KEY.length - 1;
    while (prefix[at] === NINE) prefix[at--] = ZERO;
    if (prefix[at] === COLON) return false;
    prefix[at] = (prefix[at] as number) + 1;
    return true;
  }

  private finish(end: number): void {
    this.pending[end] = 125;
    this.pending[end + 1] = 10;
    this.length = end + 2;
  }

  /** The end of the last whole line that fits in this chunk. An empty chunk takes one line of any size. */
  private endOfWhatFits(bytes: Buffer, start: number): number {
    const room = CHUNK_BYTES - this.chunk.size;
    const end = room > 0 ? bytes.lastIndexOf(10, start + room - 1) + 1 : start;
    return end <= start && this.chunk.size === 0 ? bytes.indexOf(10, start) + 1 : end;
  }

  private roll(): void {
    const next = new LineAppender(chunkPath(this.runDir, this.chunkNumber + 1));
    this.chunk.close();
    this.chunk = next;
    this.chunkNumber++;
  }
}
