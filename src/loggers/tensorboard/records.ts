// The framing of an event file: a length, its checksum, the bytes and their checksum.

import { statSync } from "node:fs";
import crc32c from "crc-32/crc32c";
import { MAX_RECORD_BYTES, readPart } from "../files";
import type { Losses, Steps } from "../log";

const [HEAD, FOOT] = [12, 4];
const BLOCK = 1 << 18;

export function maskedChecksum(bytes: Uint8Array): number {
  const sum = crc32c.buf(bytes);
  return (((sum >>> 15) | (sum << 17)) + 0xa282ead8) >>> 0;
}

export class RecordFile {
  private offset = 0;
  /** Set while the next sound record is being looked for. */
  private isLost = false;
  /** By length, its checksum: most records have one of a few lengths. */
  private readonly lengthSums = new Map<number, number>();

  constructor(
    readonly path: string,
    private readonly losses: Losses,
  ) {}

  /** Gives `take` each whole record that is new. */
  *read(take: (record: Buffer) => void, last: boolean): Steps {
    const { size } = statSync(this.path);
    for (let wanted = HEAD; this.offset + wanted <= size; ) {
      const bytes = readPart(this.path, this.offset, Math.min(Math.max(wanted, BLOCK), size - this.offset));
      if (bytes.length < wanted) break;
      wanted = this.readBlock(bytes, take);
      yield;
    }
    if (last && this.offset < size && !this.isLost)
      this.losses.problem(this.path, `the record at byte ${this.offset} is cut short`);
  }

  /** Returns how many bytes the next record needs. */
  private readBlock(bytes: Buffer, take: (record: Buffer) => void): number {
    let [at, wanted] = [0, HEAD];
    while (at + HEAD <= bytes.length) {
      const length = this.lengthAt(bytes, at);
      if (length === undefined) {
        if (!this.isLost) this.damaged(at);
        this.isLost = true;
        at++;
        continue;
      }
      const end = at + HEAD + length;
      if (end + FOOT > bytes.length) {
        wanted = HEAD + length + FOOT;
        break;
      }
      const record = bytes.subarray(at + HEAD, end);
      const isSound = maskedChecksum(record) === bytes.readUInt32LE(end);
      if (isSound) take(record);
      else if (!this.isLost) this.damaged(at);
      // A record that was cut in the middle of a file claims the start of the next, so its length is not trusted.
      this.isLost = !isSound;
      at = isSound ? end + FOOT : at + HEAD;
    }
    this.offset += at;
    return wanted;
  }

  private lengthAt(bytes: Buffer, at: number): number | undefined {
    const length = bytes.readUInt32LE(at);
    if (length > MAX_RECORD_BYTES || bytes.readUInt32LE(at + 4) !== 0) return undefined;
    let sum = this.lengthSums.get(length);
    if (sum === undefined) {
      sum = maskedChecksum(bytes.subarray(at, at + 8));
      if (length < 1000) this.lengthSums.set(length, sum);
    }
    return sum === bytes.readUInt32LE(at + 8) ? length : undefined;
  }

  private damaged(at: number): void {
    this.losses.problem(this.path, `the record at byte ${this.offset + at} is damaged or too large`);
  }
}
