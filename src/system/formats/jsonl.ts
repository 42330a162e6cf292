// Append-only files of JSON lines, which may end in a torn line or in NULs after a crash.
import { isAscii } from "node:buffer";
import {
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { ifPresent } from "../files";
import { share } from "../sharing";
import { type JsonObject, stringifyJson, tryParseObject } from "./json";

const NEWLINE = 10;

/** Appends whole lines. After a torn tail it starts on a fresh line; a failed append leaves no part of itself. */
export class LineAppender {
  private readonly fd: number;
  size: number;

  constructor(path: string) {
    this.fd = openSync(path, "a+");
    this.size = fstatSync(this.fd).size;
    if (this.size === 0) share(path);
    const last = Buffer.alloc(1, NEWLINE);
    if (this.size > 0) readSync(this.fd, last, 0, 1, this.size - 1);
    if (last[0] !== NEWLINE) this.append(Buffer.from("\n"));
  }

  /** `lines` ends with a newline. */
  append(lines: Uint8Array): void {
    try {
      writeFileSync(this.fd, lines);
    } catch (error) {
      ftruncateSync(this.fd, this.size);
      throw error;
    }
    this.size += lines.length;
  }

  sync(): void {
    fsyncSync(this.fd);
  }

  close(): void {
    closeSync(this.fd);
  }
}

/** The lines of a file's bytes, each decoded and parsed only when asked for. */
export class JsonLines {
  /** Where each line starts, and then where the last one ends. */
  private readonly starts: number[] = [0];

  /** Latin-1 is decoded faster, and is the same for ASCII. */
  private readonly encoding: "latin1" | "utf8";

  constructor(private readonly bytes: Buffer) {
    this.encoding = isAscii(bytes) ? "latin1" : "utf8";
    for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) this.starts.push(at + 1);
  }

  /** How many lines end in a newline. */
  get length(): number {
    return this.starts.length - 1;
  }

  /** Whether bytes follow the last newline: a write in progress, or one that a crash cut short. */
  get torn(): boolean {
    return this.offset(this.length) < this.bytes.length;
  }

  offset(index: number): number {
    return this.starts[index] as number;
  }

  /** The line without its newline, up to `maxBytes` of it. Index `length` gives what follows the last newline. */
  text(index: number, maxBytes = Number.POSITIVE_INFINITY): string {
    const start = this.offset(index);
    const end = index < this.length ? this.offset(index + 1) - 1 : this.bytes.length;
    return this.bytes.toString(this.encoding, start, Math.min(end, start + maxBytes));
  }

  /** Undefined for a line that is not a JSON object. NULs before a record are what a crash left there. */
  object(index: number): JsonObject | undefined {
    const text = this.text(index);
    return tryParseObject(text.charCodeAt(0) === 0 ? text.slice(text.lastIndexOf("\0") + 1) : text);
  }
}

/** They are on disk when this returns. */
export function appendRecords(path: string, records: readonly unknown[]): void {
  const file = new LineAppender(path);
  try {
    file.append(Buffer.from(records.map((record) => `${stringifyJson(record)}\n`).join("")));
    file.sync();
  } finally {
    file.close();
  }
}

/** None if the file is absent. A line that a crash cut short is passed over. */
export function readRecords(path: string): JsonObject[] {
  const lines = new JsonLines(ifPresent(() => readFileSync(path)) ?? Buffer.alloc(0));
  return Array.from({ length: lines.length }, (_, index) => lines.object(index) ?? []).flat();
}
