// The framing of a .wandb file: after a header, LevelDB's log. A record is cut into pieces so that none crosses a block.

import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { MAX_RECORD_BYTES, readPart } from "../files";
import type { Losses, Steps } from "../log";

export const BLOCK_BYTES = 32_768;
/** A mark, and the format's version. */
export const FILE_HEADER = Buffer.from(":W&B\xe1\xbe\0", "latin1");
const HEAD = 7;
const [WHOLE, FIRST, LAST] = [1, 2, 4];

/** Where the piece at `at` ends, if all of it is there and sound. */
function endOfPiece(bytes: Buffer, at: number): number | undefined {
  const kind = bytes[at + 6] as number;
  const end = at + HEAD + bytes.readUInt16LE(at + 4);
  if (kind < WHOLE || kind > LAST || end > bytes.length) return undefined;
  return crc32(bytes.subarray(at + 6, end)) === bytes.readUInt32LE(at) ? end : undefined;
}

export class BlockFile {
  private offset = 0;
  /** Of the record that is being put together. */
  private pieces: Buffer[] = [];
  /** Set while the start of a record is being looked for. */
  private isLost = false;

  constructor(
    readonly path: string,
    private readonly losses: Losses,
  ) {}

  /** Gives `take` each whole record that is new. */
  *read(take: (record: Buffer) => void, last: boolean): Steps {
    const { size } = statSync(this.path);
    if (this.offset === 0 && size >= FILE_HEADER.length) {
      if (!readPart(this.path, 0, FILE_HEADER.length).equals(FILE_HEADER))
        this.losses.problem(this.path, "its header is damaged, or of a newer format");
      this.offset = FILE_HEADER.length;
    }
    while (this.offset > 0 && this.offset < size) {
      const room = BLOCK_BYTES - (this.offset % BLOCK_BYTES);
      const bytes = readPart(this.path, this.offset, room);
      const isFull = bytes.length === room;
      const used = this.readPieces(bytes, take, isFull || last);
      this.offset += isFull ? room : used;
      if (!isFull) break;
      yield;
    }
    if (last && !this.isLost && (this.offset < size || this.pieces.length > 0))
      this.losses.problem(this.path, "its last record is cut short");
  }

  /** Returns how many bytes it used. Unless they are `settled`, a piece that is not sound may yet be completed. */
  private readPieces(bytes: Buffer, take: (record: Buffer) => void, settled: boolean): number {
    let at = 0;
    while (at + HEAD <= bytes.length) {
      const end = endOfPiece(bytes, at);
      if (end === undefined) {
        if (!settled) break;
        this.lose(at++);
        continue;
      }
      const kind = bytes[at + 6];
      const starts = kind === WHOLE || kind === FIRST;
      if (starts === this.pieces.length > 0 || this.pieces.length * BLOCK_BYTES > MAX_RECORD_BYTES) this.lose(at);
      if (starts) this.isLost = false;
      if (!this.isLost) this.pieces.push(bytes.subarray(at + HEAD, end));
      if (!this.isLost && (kind === WHOLE || kind === LAST)) take(Buffer.concat(this.pieces.splice(0)));
      at = end;
    }
    return at;
  }

  private lose(at: number): void {
    if (!this.isLost) this.losses.problem(this.path, `the record at byte ${this.offset + at} is damaged or cut short`);
    this.isLost = true;
    this.pieces = [];
  }
}
