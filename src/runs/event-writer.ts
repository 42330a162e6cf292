// Appends a new run's events to its chunks.
import { LineAppender } from "../system/jsonl";

export const CHUNK_BYTES = 1_000_000;

export function chunkPath(runDir: string, number: number): string {
  return `${runDir}/events-${String(number).padStart(5, "0")}.jsonl`;
}

/** Events gather until `flush`, so a burst of them costs one timestamp and one write. */
export class EventWriter {
  private chunkNumber = 1;
  private chunk: LineAppender;
  private nextSeq = 0;
  private writtenSeq = 0;
  private pending = "";
  private prefix = "";

  /** `onWritten` gets the bytes of whole envelopes once they are in the file. */
  constructor(
    private readonly runDir: string,
    private readonly runId: string,
    private readonly onWritten?: (lines: Buffer) => void,
  ) {
    this.chunk = new LineAppender(chunkPath(runDir, 1));
  }

  /** `event` is the compact, strict JSON of an object. */
  add(event: string): void {
    if (this.pending === "") this.prefix = `{"v":0,"ts":"${new Date().toISOString()}","run":"${this.runId}","seq":`;
    this.pending += `${this.prefix}${this.nextSeq++},"event":${event}}\n`;
  }

  /** If the write fails, what was not written is dropped and its numbers are used again, so `seq` has no gap. */
  flush(): void {
    if (this.pending === "") return;
    const bytes = Buffer.from(this.pending);
    this.pending = "";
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

  /** Makes the last chunk durable, and surfaces a write error that a network file system reports late. */
  close(): void {
    try {
      this.chunk.sync();
    } finally {
      this.chunk.close();
    }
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
