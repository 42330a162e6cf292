// One output stream of an evaluation: a log file with secrets masked, and its last characters.
import { closeSync, openSync, writeFileSync } from "node:fs";
import { OutputLines } from "../../system/processes/output-lines";
import type { Secrets } from "../../system/secrets";

const MAX_LOG_CHARACTERS = 8_000_000;
const TAIL_CHARACTERS = 4000;

export class Transcript implements Disposable {
  tail = "";
  private readonly fd: number;
  private readonly lines = new OutputLines((line) => this.unwritten.push(line, "\n"));
  private unwritten: string[] = [];
  private size = 0;

  /** The file is made here and held open, so nothing that is put in its place gets written to. */
  constructor(
    path: string,
    private readonly secrets: Secrets,
  ) {
    this.fd = openSync(path, "wx");
  }

  readonly push = (bytes: Uint8Array): void => {
    this.lines.push(bytes);
    this.flush();
  };

  /** Call when a command has ended. */
  endLine(): void {
    this.lines.end();
    this.flush();
  }

  private flush(): void {
    const text = this.secrets.mask(this.unwritten.join(""));
    this.unwritten = [];
    if (this.size < MAX_LOG_CHARACTERS) writeFileSync(this.fd, text.slice(0, MAX_LOG_CHARACTERS - this.size));
    this.size += text.length;
    this.tail = (this.tail + text).slice(-TAIL_CHARACTERS).toWellFormed();
  }

  [Symbol.dispose](): void {
    if (this.size > MAX_LOG_CHARACTERS) writeFileSync(this.fd, `\n[cut here; the output ended with]\n${this.tail}`);
    closeSync(this.fd);
  }
}
