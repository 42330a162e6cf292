// Runs programs so that they can be stopped, cannot hang us, and leave nothing behind, even if we are killed.
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "../places";
import { after, settlesWithin, waitUntil } from "../wait";
import { FifoPool, OutputPipe, type OutputSink } from "./fifo";
import { hasEnded, JOB_MARK, JobProcesses, ownPeakBytes } from "./job-processes";
import { REGISTER_AND_EXEC, Watchdog } from "./watchdog";

export interface JobSpec {
  /** A program that cannot be started exits with 126 or 127 and says why on stderr, as in a shell. */
  command: string[];
  cwd: string;
  env: Env;
  /** A file to read, or our own stdin. Empty by default. */
  stdin?: { file: string } | "inherit";
  onStdout: OutputSink;
  onStderr: OutputSink;
  timeoutMs?: number;
  /** The time between TERM and KILL. */
  graceMs: number;
}

export interface JobOutcome {
  /** 128 plus the signal's number if a signal ended it. */
  exitCode: number;
  signal: string | null;
  /** Set if we ended it. */
  endedBy: "stop" | "timeout" | null;
  cpuSeconds: number;
  /** Null if it was no more than ours: a child's peak starts from that of its parent. */
  maxRssBytes: number | null;
}

/** How long output may trail the exit (a `tee` that is still flushing) before what is left is ended. */
const DRAIN_MS = 200;
/** The most grace given to processes that a finished job left in the background. */
const LEFTOVER_GRACE_MS = 1000;
/** How long to wait for KILL to work. A process stuck in the kernel must not hold up the rest. */
const KILL_WAIT_MS = 5000;

export class Job {
  readonly pid: number;
  /** Resolves once the job's output is delivered and its processes are gone. Rejects if a sink threw. */
  readonly outcome: Promise<JobOutcome>;
  private readonly processes: JobProcesses;
  private endedBy: JobOutcome["endedBy"] = null;
  private killAt = 0;
  private cancelKill: (() => void) | undefined;
  private exited = false;

  constructor(
    private readonly spec: JobSpec,
    mark: string,
    pool: FifoPool,
    watchdog: Watchdog,
  ) {
    const pipes = [new OutputPipe(pool), new OutputPipe(pool)] as const;
    const stdin = typeof spec.stdin === "object" ? openSync(spec.stdin.file, "r") : (spec.stdin ?? "ignore");
    let child: Bun.Subprocess;
    let output: Promise<unknown>;
    try {
      child = Bun.spawn([...REGISTER_AND_EXEC, ...spec.command], {
        cwd: spec.cwd,
        env: { ...spec.env, [JOB_MARK]: mark },
        detached: true,
        stdio: [stdin, pipes[0].writeFd, pipes[1].writeFd, watchdog.fd],
      });
    } finally {
      if (typeof stdin === "number") closeSync(stdin);
      output = Promise.all([pipes[0].read(spec.onStdout), pipes[1].read(spec.onStderr)]);
    }
    this.pid = child.pid;
    this.processes = new JobProcesses(child.pid, mark);
    this.outcome = this.supervise(child, pipes, output).finally(() => watchdog.forget(child.pid));
  }

  /** Sends TERM, and KILL after the grace period. */
  stop(): void {
    this.end("stop");
  }

  kill(): void {
    this.end("stop");
    this.killAt = 0;
    this.signal("SIGKILL");
  }

  /** Signals only the processes that have a handler for it, as the others would die. True if there were any. */
  signalHandlers(signal: NodeJS.Signals): boolean {
    return !this.exited && this.processes.signalHandlers(signal);
  }

  private signal(signal: NodeJS.Signals): void {
    if (!this.exited) this.processes.signal(signal);
  }

  private end(cause: "stop" | "timeout"): void {
    if (this.endedBy || this.exited) return;
    this.endedBy = cause;
    this.killAt = performance.now() + this.spec.graceMs;
    this.signal("SIGTERM");
    this.cancelKill = after(this.spec.graceMs, () => this.signal("SIGKILL"));
  }

  private async supervise(
    child: Bun.Subprocess,
    pipes: readonly OutputPipe[],
    output: Promise<unknown>,
  ): Promise<JobOutcome> {
    const { timeoutMs } = this.spec;
    const inheritedBytes = ownPeakBytes();
    // If we were paused, the timer comes before the news that the job has ended.
    const timeOut = (): void => void (hasEnded(child.pid) || this.end("timeout"));
    const cancelTimeout = timeoutMs === undefined ? undefined : after(timeoutMs, timeOut);
    const delivered = output.catch(() => this.kill());
    const exitCode = await child.exited;
    this.exited = true;
    cancelTimeout?.();
    this.cancelKill?.();

    await settlesWithin(delivered, DRAIN_MS);
    await this.endLeftovers();
    // Only a writer that we could not find still holds a pipe now. Time spent waiting on a slow sink does not count.
    for (let patience = 5; !(await settlesWithin(delivered, DRAIN_MS)); ) {
      if (pipes.some((pipe) => pipe.heldBack) || --patience > 0) continue;
      for (const pipe of pipes) pipe.abandon();
    }
    await output;

    const usage = child.resourceUsage();
    return {
      exitCode,
      signal: child.signalCode === null ? null : String(child.signalCode),
      endedBy: this.endedBy,
      cpuSeconds: Number(usage?.cpuTime.total ?? 0) / 1e6,
      maxRssBytes: usage && usage.maxRSS > inheritedBytes ? usage.maxRSS : null,
    };
  }

  private async endLeftovers(): Promise<void> {
    const gone = (): boolean => !this.processes.anyAlive();
    if (gone()) return;
    // A wrapper script dies of TERM at once; the program under it still gets its whole grace period.
    if (!this.endedBy) {
      this.killAt = performance.now() + Math.min(this.spec.graceMs, LEFTOVER_GRACE_MS);
      this.processes.signal("SIGTERM");
    }
    await waitUntil(() => gone() || performance.now() >= this.killAt, Number.POSITIVE_INFINITY, 20);
    await waitUntil(() => {
      if (gone()) return true;
      this.processes.signal("SIGKILL");
      return false;
    }, KILL_WAIT_MS);
  }
}

/** One watchdog and one set of pipes, for any number of jobs, in turn or at once. */
export class Supervisor implements Disposable {
  /** A private folder that is removed at the end, even after a SIGKILL. */
  readonly scratch = mkdtempSync(join(tmpdir(), "trialbook-"));
  private readonly pool = new FifoPool(this.scratch);
  private readonly markPrefix = `${crypto.randomUUID()}.`;
  private readonly watchdog = new Watchdog(this.pool.take(), this.markPrefix, this.scratch);
  private started = 0;

  start(spec: JobSpec): Job {
    return new Job(spec, `${this.markPrefix}${this.started++}`, this.pool, this.watchdog);
  }

  /** Kills any job that is still running. */
  [Symbol.dispose](): void {
    rmSync(this.scratch, { recursive: true, force: true });
    this.watchdog.close();
  }
}
