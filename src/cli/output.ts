// The terminal. Results go to stdout and progress to stderr.
import { write } from "node:fs";
import { isatty } from "node:tty";
import { errno } from "../system/errors";
import { stringifyJson } from "../system/formats/json";

type Piece = { fd: number; bytes: Uint8Array };

const queue: Piece[] = [];
/** With the code of the error. */
const closed = new Map<number, string | undefined>();
let draining: Promise<void> | undefined;

/** Off the main thread, so that a pager that has stopped reading cannot stall timeouts and heartbeats. */
async function writeAll({ fd, bytes }: Piece): Promise<void> {
  for (let done = 0; done < bytes.length && !closed.has(fd); ) {
    const { promise, resolve } = Promise.withResolvers<number | Error>();
    write(fd, bytes, done, bytes.length - done, null, (error, written) => resolve(error ?? written));
    const result = await promise;
    if (typeof result === "number") done += result;
    else if (errno(result) === "EAGAIN") await Bun.sleep(2);
    else closed.set(fd, errno(result));
  }
}

/** One queue for both streams keeps their order. */
async function drain(): Promise<void> {
  await Promise.resolve();
  for (let first = queue[0]; first; first = queue[0]) {
    const other = queue.findIndex(({ fd }) => fd !== first.fd);
    const run = queue.splice(0, other === -1 ? queue.length : other);
    await writeAll({
      fd: first.fd,
      bytes: run.length > 1 ? Buffer.concat(run.map(({ bytes }) => bytes)) : first.bytes,
    });
  }
  draining = undefined;
}

const colours = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34 };
export type Colour = keyof typeof colours;

export class Output {
  constructor(private readonly fd: number) {}

  get isTerminal(): boolean {
    return isatty(this.fd);
  }

  /** Whether the reader has gone, as after `| head`. Later writes are dropped. */
  get isClosed(): boolean {
    return closed.has(this.fd);
  }

  /** Closed, and not because a terminal hung up or a disk filled. */
  get isBroken(): boolean {
    return closed.get(this.fd) === "EPIPE";
  }

  write(data: string | Uint8Array): void {
    if (data.length === 0) return;
    queue.push({ fd: this.fd, bytes: typeof data === "string" ? Buffer.from(data) : data });
    draining ??= drain();
  }

  line(text = ""): void {
    this.write(`${text}\n`);
  }

  paint(colour: Colour, text: string): string {
    return this.isTerminal && !process.env.NO_COLOR ? `\x1b[${colours[colour]}m${text}\x1b[0m` : text;
  }
}

export const stdout = new Output(1);
export const stderr = new Output(2);

/** Resolves once all that was written has left. Undefined if nothing is waiting. */
export function flushOutput(): Promise<void> | undefined {
  return draining;
}

export function printJson(value: unknown): void {
  stdout.line(stringifyJson(value, stdout.isTerminal ? 2 : undefined));
}

/** Escapes control characters, so that a title or a param cannot move the cursor or forge a line. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => {
    const escaped = JSON.stringify(character).slice(1, -1);
    return escaped === character ? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}` : escaped;
  });
}

const stateColours: Record<string, Colour> = {
  completed: "green",
  failed: "red",
  running: "blue",
  provisioning: "blue",
};

export function paintState(output: Output, state: string): string {
  return output.paint(stateColours[state] ?? "yellow", printable(state));
}

/** Aligned columns. Cells are written as given: pass users' text through `printable`. */
export function table(rows: string[][], indent = ""): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, Bun.stringWidth(cell));
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => `${(indent + row.map(pad).join("  ")).trimEnd()}\n`).join("");
}
