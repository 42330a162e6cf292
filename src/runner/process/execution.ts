// One run, from making its folder to its last record.
import { mkdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compilePattern } from "../../catalog/workload/patterns";
import { checkpointDir, type PlannedRun } from "../../runs/batch/record";
import { noteChanges } from "../../runs/changes";
import { lastValues } from "../../runs/events/tally";
import { type Phase, type RunRecord, touchHeartbeat, writeRunRecord } from "../../runs/run/record";
import { fillWorkspace } from "../../runs/sources";
import { toTrialbookError } from "../../system/errors";
import { publishFolder } from "../../system/files";
import { type JsonObject, stringifyJson } from "../../system/formats/json";
import { ownerOf } from "../../system/ownership/liveness";
import { acknowledge, pendingCommands } from "../../system/ownership/queue";
import type { OutputSink } from "../../system/processes/fifo";
import type { Job, JobOutcome } from "../../system/processes/supervisor";
import { formatDuration } from "../../text/format";
import type { BatchContext } from "../batch/context";
import type { TrackingServer } from "../captures/mlflow/server";
import { workloadArguments } from "./arguments";
import { paramVariables } from "./environment";
import { Recorder, type Stream } from "./recorder";

export const ON_REQUEST = (): string => "stopped on request";

export class Execution {
  readonly recorder: Recorder;
  /** Set if the home could not be written to. Later runs would fare no better. */
  storeFailure: string | undefined;
  /** The last line on stderr. */
  lastWords: string | undefined;
  private readonly runDir: string;
  private readonly cwd: string;
  private readonly startedAt = performance.now();
  private record: RunRecord;
  private job: Job | undefined;
  private tracking: TrackingServer | undefined;
  private stopReason: (() => string) | undefined;

  /** Publishes the run's folder. Throws, leaving no trace, if that cannot be done. */
  constructor(
    private readonly context: BatchContext,
    readonly run: PlannedRun,
    readonly params: JsonObject,
    gpu?: string,
  ) {
    const { home, batch, secrets, observer } = context;
    this.runDir = home.runDir(run);
    this.cwd = batch.frozen ? join(this.runDir, "workspace") : batch.experiment_dir;
    this.record = {
      run: run.id,
      condition: run.condition,
      experiment: batch.experiment,
      source: batch.source,
      fetch_ref: batch.fetch_ref,
      dirty: batch.dirty,
      seed: run.seed,
      replicate: run.replicate,
      phase: "provisioning",
      started_at: new Date().toISOString(),
      params,
      env: context.fingerprint,
      results: batch.workload.results,
      project: batch.project,
      batch: batch.id,
      frozen: batch.frozen,
      owner: ownerOf(),
      previous_attempt: run.previous_attempt,
      gpu,
      slurm_job: context.slurmJob,
    };
    publishFolder(this.runDir, (folder) => {
      for (const name of ["artifacts", "workspace", "control"]) mkdirSync(join(folder, name));
      writeRunRecord(folder, this.record);
    });
    this.recorder = new Recorder({
      runDir: this.runDir,
      runId: run.id,
      cwd: this.cwd,
      checkpointDir: this.checkpointDir,
      frozen: batch.frozen,
      secrets,
      patterns: batch.workload.capture?.patterns?.map(compilePattern),
      onEvent: (event) => {
        if (event.type === "stderr" && event.line.trim() !== "") this.lastWords = event.line.slice(0, 200);
        observer.event?.(run, event);
      },
      onUnknown: (text) => observer.unknownEvent?.(run, text),
      onWritten: observer.envelopes?.bind(observer),
    });
  }

  /** Never rejects: whatever goes wrong is the run's reason for failing. */
  async execute(): Promise<RunRecord> {
    const { home, batch, observer } = this.context;
    let outcome: JobOutcome | undefined;
    let failure: string | undefined;
    observer.started?.(this);
    try {
      if (batch.workload.capture?.mlflow) this.tracking = await this.offerTracking();
      this.job = this.start();
      if (this.stopReason) this.job.stop();
    } catch (error) {
      failure = `could not start: ${toTrialbookError(error).message}`;
    }
    if (this.job) {
      this.guarded(() => this.announceRunning());
      outcome = await this.job.outcome;
      const cause = this.context.endedFromOutside?.();
      if (cause) this.stopReason ??= () => cause;
    }
    if (this.tracking) await this.tracking.close();
    if (this.job) this.guarded(() => this.recorder.drain());
    if (outcome?.exitCode && !outcome.endedBy) this.guarded(() => this.recordWarning(this.context.failureHint));
    this.finish(outcome, failure);
    noteChanges(home, [this.run]);
    observer.finished?.(this.record);
    return this.record;
  }

  /** The reason is asked for at the end, when more may be known. */
  stop(reason: () => string): void {
    this.stopReason ??= reason;
    this.job?.stop();
  }

  /** Sends USR1 to those of its processes that handle it. If any does, its exit is a pause and not a result. */
  warn(reason: () => string): void {
    if (this.job?.signalHandlers("SIGUSR1")) this.stopReason ??= reason;
  }

  kill(): void {
    this.job?.kill();
  }

  /** Call a few times a second. */
  tick(): void {
    this.guarded(() => {
      const control = join(this.runDir, "control");
      for (const { name, command } of pendingCommands(control)) {
        if (command.action === "stop") this.stop(ON_REQUEST);
        acknowledge(control, name);
      }
      this.recorder.recordDrawings();
    });
  }

  heartbeat(): void {
    this.guarded(() => touchHeartbeat(this.runDir));
  }

  get elapsedSeconds(): number {
    return Math.round(performance.now() - this.startedAt) / 1000;
  }

  private get checkpointDir(): string {
    return checkpointDir(this.context.home, this.context.batch, this.run);
  }

  private get paramsFile(): string {
    return join(this.context.supervisor.scratch, `${this.run.id}.json`);
  }

  private async offerTracking(): Promise<TrackingServer> {
    const { TrackingServer } = await import("../captures/mlflow/server");
    return new TrackingServer({
      runDir: this.runDir,
      work: `${this.run.condition} ${this.run.seed}`,
      record: (events) => {
        this.guarded(() => this.recorder.record(events));
        if (this.storeFailure) throw new Error(this.storeFailure);
      },
    });
  }

  private start(): Job {
    const { home, batch, supervisor, checkout, env, forwardStdin } = this.context;
    const { condition, experiment, source, fetch_ref, dirty, seed, replicate } = this.record;
    const { params, run } = this;
    const facts = { condition, experiment, source, fetch_ref, dirty, spec_params: params, realized_params: params };
    this.recorder.lifecycle({ type: "run.start", ...facts, seed, replicate, env: this.record.env });
    if (checkout) fillWorkspace(home, checkout, this.cwd);
    mkdirSync(this.checkpointDir, { recursive: true });
    writeFileSync(this.paramsFile, `${stringifyJson(params)}\n`);
    const { timeout_s, grace_s } = batch.workload;
    return supervisor.start({
      command: batch.command ?? ["./run.sh", ...workloadArguments(batch.workload, params, run.seed)],
      cwd: this.cwd,
      env: {
        ...env,
        ...this.tracking?.variables(env),
        ...paramVariables(params),
        ...(this.record.gpu && { CUDA_VISIBLE_DEVICES: this.record.gpu }),
        ADB_RUN_ID: run.id,
        ADB_RUN_DIR: this.runDir,
        ADB_SEED: String(run.seed),
        TRIALBOOK_PARAMS: this.paramsFile,
        TRIALBOOK_CHECKPOINT_DIR: this.checkpointDir,
      },
      stdin: batch.frozen ? { file: this.paramsFile } : forwardStdin ? "inherit" : undefined,
      onStdout: this.sink("stdout"),
      onStderr: this.sink("stderr"),
      timeoutMs: timeout_s === undefined ? undefined : timeout_s * 1000,
      graceMs: grace_s * 1000,
    });
  }

  /** Done while the workload starts up; none of its output is read before this returns. */
  private announceRunning(): void {
    this.record.phase = "running";
    writeRunRecord(this.runDir, this.record);
    this.recorder.lifecycle({ type: "run.status", phase: "running" });
    this.recordWarning(this.context.warning);
    noteChanges(this.context.home, [this.run]);
  }

  private recordWarning(message: string | undefined): void {
    if (message) this.recorder.record([{ type: "log", level: "warn", message }]);
  }

  private sink(stream: Stream): OutputSink {
    const { observer } = this.context;
    return (bytes) => {
      observer.output?.(stream, bytes);
      // After a failed write the output is still read, so that the job is not left blocked on a full pipe.
      if (!this.storeFailure) this.guarded(() => this.recorder.output(stream, bytes));
      return observer.flush?.();
    };
  }

  /** Runs a write to the home. If it fails, the job is stopped and the run fails for that reason. */
  private guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      const { message, hint } = toTrialbookError(error);
      this.storeFailure ??= `could not record the run: ${message}. ${hint ?? ""}`.trim();
      this.job?.stop();
    }
  }

  private verdict(outcome: JobOutcome | undefined, failure: string | undefined): [Phase, string | null] {
    if (!outcome || this.storeFailure) return ["failed", this.storeFailure ?? failure ?? null];
    const timeout = this.context.batch.workload.timeout_s ?? 0;
    if (outcome.endedBy === "timeout") return ["failed", `timeout after ${formatDuration(timeout)}`];
    if (this.stopReason || outcome.endedBy) return ["interrupted", this.stopReason?.() ?? "stopped"];
    if (outcome.signal) return ["interrupted", `ended by ${outcome.signal}`];
    return outcome.exitCode === 0 ? ["completed", null] : ["failed", `exit code ${outcome.exitCode}`];
  }

  private finish(outcome: JobOutcome | undefined, failure: string | undefined): void {
    const { tally } = this.recorder;
    const metrics = tally.metrics();
    const headline = Object.entries(lastValues(metrics)).filter(([name]) =>
      Object.hasOwn(this.record.results ?? {}, name),
    );
    const ending = {
      duration_s: this.elapsedSeconds,
      summary: Object.fromEntries(headline),
      usage_totals: tally.usage,
      exit_code: outcome?.exitCode ?? null,
    };
    const conclude = (): void => {
      const [phase, reason] = this.verdict(outcome, failure);
      this.record = { ...this.record, phase, reason: reason && this.context.secrets.mask(reason) };
    };
    conclude();
    this.guarded(() => this.recorder.lifecycle({ type: "run.end", phase: this.record.phase, ...ending }));
    this.guarded(() => this.recorder.close());
    Object.assign(this.record, ending, tally.loggedValues(), {
      finished_at: new Date().toISOString(),
      realized_params: this.params,
      resources: outcome ? { cpu_s: outcome.cpuSeconds, max_rss_bytes: outcome.maxRssBytes } : null,
      cost_usd: tally.costUsd,
      metrics,
    });
    // Each write may itself fail, and a run that was not wholly recorded must not read as completed.
    conclude();
    this.guarded(() => writeRunRecord(this.runDir, this.record));
    conclude();
    this.tidy();
  }

  /** A checkpoint outlives only a run that did not complete. */
  private tidy(): void {
    try {
      rmSync(this.paramsFile, { force: true });
      if (this.record.phase === "completed") rmSync(this.checkpointDir, { recursive: true, force: true });
      else rmdirSync(this.checkpointDir);
    } catch {
      // Not empty: there is a checkpoint to keep.
    }
  }
}
