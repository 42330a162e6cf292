// Hands work to a copy of this program that outlives this one. The copy gets its order on stdin, prints to a log, and
// answers on descriptor 3 once it holds the work, or with the error that kept it from that.

import { closeSync, openSync, renameSync, rmSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Failure } from "../errors";
import { failureOf, TrialbookError } from "../errors";
import { makeFolder, temporarySibling } from "../files";
import type { Json } from "../formats/json";
import { parseJson, stringifyJson, tryParseObject } from "../formats/json";
import type { Env } from "../places";
import { JOB_MARK } from "../processes/job-processes";
import { selfCommand } from "../self";

const ANSWER_FD = 3;

export type DetachOptions = { env: Env; cwd?: string } & (
  | { log: string }
  /** Where the log lies hidden until `handOver` says where it belongs. */
  | { logDir: string }
);

/** Dispose of it in any case: a copy that was given no order then exits. */
export class DetachedCopy implements AsyncDisposable {
  readonly process: Bun.Subprocess<"pipe", number, number>;
  private readonly log: string;

  constructor(
    args: string[],
    private readonly options: DetachOptions,
  ) {
    this.log = "log" in options ? options.log : temporarySibling(join(options.logDir, "log"));
    makeFolder(dirname(this.log));
    using files = new DisposableStack();
    const fd = files.adopt(openSync(this.log, "a"), closeSync);
    this.process = Bun.spawn([...selfCommand(), ...args], {
      cwd: options.cwd,
      // Started from inside a job, it would otherwise be ended with that job.
      env: { ...options.env, [JOB_MARK]: undefined },
      detached: true,
      stdio: ["pipe", fd, fd, "pipe"],
    });
  }

  /** Resolves once the copy holds the work, and throws its error if it cannot. */
  async handOver(order: unknown, log = this.log): Promise<void> {
    this.process.stdin.write(stringifyJson(order));
    await this.process.stdin.end();
    if (log !== this.log) renameSync(this.log, log);
    const answer = tryParseObject(await Bun.file(this.process.stdio[ANSWER_FD] as number).text());
    if (!answer)
      throw new TrialbookError("io", "the process that was to do the work ended at once", `Its log is ${log}`);
    const failure = answer.failure as Failure | undefined;
    if (failure) throw new TrialbookError(failure.code, failure.message, failure.hint);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.process.stdin.end();
    if ("logDir" in this.options) rmSync(this.log, { force: true });
    this.process.unref();
  }
}

/** The copy's half. `work` calls `holding` once the work reads as its own. */
export async function takeOver(work: (order: Json, holding: () => void) => Promise<unknown>): Promise<void> {
  let answered = false;
  const answer = (failure?: Failure): void => {
    if (answered) return;
    answered = true;
    try {
      writeSync(ANSWER_FD, stringifyJson({ failure }));
      closeSync(ANSWER_FD);
    } catch {
      // Whoever asked is gone, and the work goes on without it.
    }
  };
  try {
    const order = await Bun.stdin.text();
    if (order !== "") await work(parseJson(order), () => answer());
  } catch (error) {
    answer(failureOf(error));
    throw error;
  }
}
