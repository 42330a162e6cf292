// Named pipes for children's output. Bun's own "pipe" is a socket, on which `echo x > /dev/stdout` fails.
import { closeSync, constants, existsSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { errno, TrialbookError } from "../errors";

/** Where our own helpers are looked for. NixOS and Guix have none in the usual places, and a user's PATH may lack those. */
export const TOOLS_PATH = ["/usr/bin", "/bin", process.env.PATH].filter(Boolean).join(":");

/** Called with each block that a child writes. The child is held back while a returned promise is pending. */
export type OutputSink = (bytes: Uint8Array) => void | Promise<void>;

/** Makes pipes a few at a time and hands them out again, since making one costs a process. */
export class FifoPool {
  private readonly free: string[] = [];
  private made = 0;

  constructor(private readonly folder: string) {}

  take(): string {
    if (this.free.length === 0) {
      if (!existsSync(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const paths = [1, 2, 3].map(() => join(this.folder, `pipe-${this.made++}`));
      const result = Bun.spawnSync(["mkfifo", "-m", "600", ...paths], { env: { PATH: TOOLS_PATH } });
      if (!result.success) {
        const cause = result.stderr.toString().trim();
        throw new TrialbookError("io", cause, "Set TMPDIR to a local folder that you can write to.");
      }
      this.free.push(...paths);
    }
    return this.free.pop() as string;
  }

  /** A cleaner of the temporary folder may remove a pipe at any moment, which does no harm once it is open. */
  open(tries = 5): { path: string; read: number; write: number } {
    try {
      const path = this.take();
      return { path, ...openFifo(path) };
    } catch (error) {
      if (tries === 1 || !(errno(error) === "ENOENT" || error instanceof TrialbookError)) throw error;
      this.free.length = 0;
      return this.open(tries - 1);
    }
  }

  /** Only for a pipe that no process holds open any more. */
  giveBack(path: string): void {
    this.free.push(path);
  }
}

/** Opens both ends. The read end comes first and does not block; otherwise each open would wait for the other. */
export function openFifo(path: string): { read: number; write: number } {
  const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { read, write: openSync(path, constants.O_WRONLY) };
}

/** One output stream of one child. Hand `writeFd` to the child, then call `read`. */
export class OutputPipe {
  readonly writeFd: number;
  /** True while the sink, and not the child, is what the reader waits for. */
  heldBack = false;
  private readonly path: string;
  private readonly readFd: number;
  private reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  private abandoned = false;

  constructor(private readonly pool: FifoPool) {
    ({ path: this.path, read: this.readFd, write: this.writeFd } = pool.open());
  }

  /** Resolves when every writer has closed the pipe, or after `abandon`. */
  async read(sink: OutputSink): Promise<void> {
    closeSync(this.writeFd);
    const reader = Bun.file(this.readFd).stream().getReader();
    this.reader = reader;
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        this.heldBack = true;
        await sink(next.value);
        this.heldBack = false;
      }
      if (!this.abandoned) this.pool.giveBack(this.path);
    } finally {
      this.heldBack = false;
      closeSync(this.readFd);
    }
  }

  /** Stops reading from a writer that cannot be ended, or that should get SIGPIPE. */
  abandon(): void {
    this.abandoned = true;
    this.reader?.cancel().catch(() => {});
  }
}
