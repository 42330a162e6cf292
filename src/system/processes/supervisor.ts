// Runs programs so that they can be stopped, cannot hang us, and leave nothing behind, even if we are killed.
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "../places";
import { Countdown, settlesWithin, waitUntil } from "../wait";
import { FifoPool, OutputPipe, type OutputSink } from "./fifo";
import { JOB_MARK, JobProcesses } from "./job-processes";
import { pauseWithUs } from "./pausing";
import { hasEnded, ownPeakBytes } from "./proc";
import type { Terminal } from "./terminal";
import { REGISTER_AND_EXEC, Watchdog } from "./watchdog";

export interface JobSpec {
  /** A program that cannot be started exits with 126 or 127 and says why on stderr, as in a shell. */
  command: string[];
  cwd: string;
  env: Env;
  /** A file to read, or our own stdin. Empty by default. */
  stdin?: { file: string } | "inherit";
  /** Without it, the job has a session of its own, and no terminal. */
  terminal?: Terminal;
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
  /** Ctrl-C was typed while it had the terminal. */
  interrupted: boolean;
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
const POLL_MS = 20;

export class Job {
  readonly pid: number;
  /** Resolves once the job's output is delivered and its processes are gone. Rejects if a sink threw. */
  readonly outcome: Promise<JobOutcome>;
  private readonly processes: JobProcesses;
  private endedBy: JobOutcome["endedBy"] = null;
  private readonly pipes: Record<"stdout" | "stderr", OutputPipe>;
  private timeout: Countdown | undefined;
  private grace: Countdown | undefined;
  private awaitingInterrupted: Timer | undefined;
  private killAt = 0;
  private interrupted = false;
  private exited = false;

  constructor(
    private readonly spec: JobSpec,
    mark: string,
    pool: FifoPool,
    watchdog: Watchdog,
  ) {
    const pipes = [new OutputPipe(pool), new OutputPipe(pool)] as const;
    this.pipes = { stdout: pipes[0], stderr: pipes[1] };
    const { terminal, command } = spec;
    const stdin = typeof spec.stdin === "object" ? openSync(spec.stdin.file, "r") : (spec.stdin ?? "ignore");
    let child: Bun.Subprocess;
    let output: Promise<unknown>;
    try {
      child = Bun.spawn(terminal?.wrap(REGISTER_AND_EXEC, command) ?? [...REGISTER_AND_EXEC, ...command], {
        cwd: spec.cwd,
        env: { ...spec.env, [JOB_MARK]: mark },
        detached: !terminal,
        stdio: [stdin, pipes[0].writeFd, pipes[1].writeFd, watchdog.fd],
      });
    } finally {
      if (typeof stdin === "number") closeSync(stdin);
      output = Promise.all([pipes[0].read(spec.onStdout), pipes[1].read(spec.onStderr)]);
    }
    this.pid = child.pid;
    this.processes = new JobProcesses(child.pid, mark);
    terminal?.share(this);
    this.outcome = this.supervise(child, pipes, output).finally(() => watchdog.forget(child.pid));
  }

  /** Sends TERM, and KILL after the grace period. */
  stop(): void {
    this.end("stop");
  }

  /** As Ctrl-C. Like `stop`, but a job that handles INT and not TERM gets INT first, and TERM once that is dealt with. */
  interrupt(): void {
    this.end("stop", this.processes.interruptible());
  }

  /** It goes on as it sees fit, but whatever it then exits with is not a result. */
  hearInterrupt(): void {
    this.interrupted = true;
  }

  /** Its time stands still too. */
  pause(): void {
    this.processes.signal("SIGSTOP");
    for (const countdown of [this.timeout, this.grace]) countdown?.pause();
  }

  resume(): void {
    this.processes.signal("SIGCONT");
    for (const countdown of [this.timeout, this.grace]) countdown?.resume();
  }

  /** Its next write there meets a broken pipe. */
  closeOutput(stream: "stdout" | "stderr"): void {
    this.pipes[stream].abandon();
  }

  kill(): void {
    this.end("stop");
    this.killAt = 0;
    this.signal("SIGKILL");
  }

  /** Signals only the topmost processes that really handle it, as others would die or act twice. True if there were any. */
  signalHandlers(signal: NodeJS.Signals): boolean {
    return !this.exited && this.processes.signalHandlers(signal);
  }

  private signal(signal: NodeJS.Signals): void {
    if (!this.exited) this.processes.signal(signal);
  }

  private end(cause: "stop" | "timeout", interruptible: number[] = []): void {
    if (this.endedBy || this.exited) return;
    this.endedBy = cause;
    this.killAt = performance.now() + this.spec.graceMs;
    this.grace = new Countdown(this.spec.graceMs, () => this.signal("SIGKILL"));
    if (interruptible.length === 0) {
      this.signal("SIGTERM");
    } else {
      this.processes.interrupt();
      this.awaitingInterrupted = setInterval(() => {
        if (!interruptible.every(hasEnded)) return;
        clearInterval(this.awaitingInterrupted);
        this.processes.signal("SIGTERM");
      }, POLL_MS);
    }
    // A process that is paused acts on no other signal.
    this.signal("SIGCONT");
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
    if (timeoutMs !== undefined) this.timeout = new Countdown(timeoutMs, timeOut);
    const delivered = output.catch(() => this.kill());
    const exitCode = await child.exited;
    this.exited = true;
    for (const countdown of [this.timeout, this.grace]) countdown?.cancel();
    this.spec.terminal?.takeBack();

    await settlesWithin(delivered, DRAIN_MS);
    await this.endLeftovers();
    clearInterval(this.awaitingInterrupted);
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
      interrupted: this.interrupted,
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
    await waitUntil(() => gone() || performance.now() >= this.killAt, Number.POSITIVE_INFINITY, POLL_MS);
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
    const job = new Job(spec, `${this.markPrefix}${this.started++}`, this.pool, this.watchdog);
    pauseWithUs(job, spec.terminal);
    return job;
  }

  /** Kills any job that is still running. */
  [Symbol.dispose](): void {
    rmSync(this.scratch, { recursive: true, force: true });
    this.watchdog.close();
  }
}
