// Drives one run's process: starts it, feeds its output and captures to the run's writer, and says how it ended.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { floatFacts, floatMarks } from "../../catalog/workload/number-types";
import type { PlannedRun } from "../../runs/batch/record";
import { checkpointDir } from "../../runs/batch/record";
import type { LogOptions } from "../../runs/events/log";
import type { Phase, RunRecord } from "../../runs/run/record";
import { reasonOfExit } from "../../runs/run/signal";
import type { RunEnding, RunFacts } from "../../runs/run/writer";
import { LONGEST_REASON, RunWriter } from "../../runs/run/writer";
import { fillWorkspace } from "../../runs/sources";
import { toTrialbookError } from "../../system/errors";
import { withFloats } from "../../system/formats/floats";
import type { JsonObject } from "../../system/formats/json";
import { stringifyJson } from "../../system/formats/json";
import type { GpuLease } from "../../system/gpus/pool";
import type { Env } from "../../system/places";
import type { OutputSink } from "../../system/processes/fifo";
import type { Job, JobOutcome } from "../../system/processes/supervisor";
import { formatDuration } from "../../text/format";
import type { BatchContext } from "../batch/context";
import type { Capture, CapturedRun } from "../captures/capture";
import { openCaptures } from "../captures/open";
import { workloadArguments } from "./arguments";
import { paramVariables } from "./environment";
import { LastError } from "./last-error";
import type { Stream } from "./output";
import { OutputRecorder } from "./output";
import { markCheckpointSpoilt, openCheckpoint, pathInWord, type RunFolders, retireCheckpoint } from "./run-folders";

export const ON_REQUEST = (): string => "stopped on request";

export interface ExecutionOptions extends Pick<LogOptions, "onMetric"> {
  params: JsonObject;
  gpu?: Pick<GpuLease, "gpus" | "variables">;
}

function factsOf(
  { batch, fingerprint, slurmJob }: BatchContext,
  run: PlannedRun,
  { params, gpu }: ExecutionOptions,
): RunFacts {
  const { experiment, source, fetch_ref, dirty, project, frozen } = batch;
  const { condition, seed, replicate, previous_attempt } = run;
  return {
    ...floatFacts(params, batch.workload.params),
    ...{ run: run.id, condition, seed, replicate, previous_attempt, params, gpu: gpu?.gpus.join(",") },
    ...{ batch: batch.id, experiment, source, fetch_ref, dirty, project, frozen, results: batch.workload.results },
    env: fingerprint,
    slurm_job: slurmJob,
    chosen_by: batch.chosen_by,
    rev: batch.rev,
  };
}

export class Execution {
  readonly writer: RunWriter;
  readonly output: OutputRecorder;
  private readonly lastError = new LastError();
  private readonly folders: RunFolders;
  private readonly paramsFile: string;
  private readonly inputChange: () => string | undefined;
  private readonly startedAt = Date.now();
  /** The last line that was a JSON object, but no event. */
  private lastObject = "";
  private hadCheckpoint = false;
  private job: Job | undefined;
  private captures: Capture[] = [];
  private stopReason: (() => string) | undefined;

  /** Publishes the run's folder. Throws, leaving no trace, if that cannot be done. */
  constructor(
    private readonly context: BatchContext,
    readonly run: PlannedRun,
    readonly options: ExecutionOptions,
  ) {
    const { home, batch, secrets, observer } = context;
    this.writer = new RunWriter(home, factsOf(context, run, options), {
      secrets,
      onEvent: (event) => {
        if (event.type === "stderr" || event.type === "stdout") this.lastError.add(event);
        observer.event?.(run, event);
      },
      onMetric: options.onMetric,
      onWritten: observer.envelopes?.bind(observer),
      onFailure: () => this.job?.stop(),
    });
    const { runDir, log } = this.writer;
    const cwd = batch.frozen ? join(runDir, "workspace") : batch.experiment_dir;
    this.folders = { runDir, cwd, checkpointDir: checkpointDir(home, batch, run), frozen: batch.frozen };
    this.paramsFile = join(runDir, "params.json");
    this.inputChange = context.inputs.follow();
    this.output = new OutputRecorder(log, {
      folders: this.folders,
      artifacts: batch.workload.artifacts,
      eventsIn:
        batch.workload.capture &&
        ((line, redrawn) => this.captures.flatMap((capture) => capture.eventsIn?.(line, redrawn) ?? [])),
      eventsInObject: (object) => this.captures.flatMap((capture) => capture.eventsInObject?.(object) ?? []),
      onUnknown: (text) => {
        this.lastObject = text;
        observer.unknownEvent?.(run, text);
      },
    });
  }

  /** Never rejects: whatever goes wrong is the run's reason for failing. */
  async execute(): Promise<RunRecord> {
    const { batch, observer, inputs } = this.context;
    observer.started?.({ run: this.run, params: this.options.params, writer: this.writer, output: this.output });
    let ending: RunEnding = { phase: "failed", reason: null };
    try {
      if (batch.workload.capture) this.captures = await openCaptures(batch.workload.capture, this.captured());
      if (!this.writer.failure) this.job = this.start();
    } catch (error) {
      ending.reason = `could not start: ${toTrialbookError(error).message}`;
    }
    const outcome = this.job && (await this.attend(this.job));
    if (outcome) this.writer.guarded(() => this.output.drain());
    for (const capture of this.captures.filter(({ close }) => close))
      await capture.close?.().catch((error) => this.writer.fail(error));
    if (outcome) {
      if (outcome.exitCode && !outcome.endedBy)
        this.writer.warn(this.context.failureHint(this.lastError.find(), this.folders.cwd));
      if (outcome.exitCode && batch.frozen && !this.context.interactive && this.lastError.wantedInput())
        this.writer.warn(`it seems to have asked for input. To give it the terminal, add --interactive`);
      ending = this.endingOf(outcome);
    }
    inputs.look();
    const change = this.inputChange();
    if (change) {
      this.writer.warn(`${change} while this run went on, so its results count toward nothing`);
      if (ending.phase === "completed") ending = { ...ending, phase: "failed", reason: `${change} during the run` };
    }
    try {
      for (const capture of this.captures)
        Object.assign(ending, await capture.conclude?.({ ...ending, spoilt: change !== undefined }));
    } catch (error) {
      this.writer.fail(error);
    }
    if (ending.phase === "completed" && !this.writer.log.tally.hasResults) this.writer.warn(await this.noMetricHint());
    const record = this.writer.finish({
      ...ending,
      unstored_artifacts: this.output.artifacts.incomplete,
      from_checkpoint: this.hadCheckpoint,
      spoilt: change !== undefined && ending.phase === "failed",
    });
    this.tidy(record.phase === "completed" || change !== undefined);
    observer.finished?.(record);
    return record;
  }

  /** The reason is asked for at the end, when more may be known. */
  stop(reason: () => string): void {
    this.stopReason ??= reason;
    this.job?.stop();
  }

  interrupt(reason: () => string): void {
    this.stopReason ??= reason;
    this.job?.interrupt();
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
    this.writer.takeCommands(() => this.stop(ON_REQUEST));
    this.context.inputs.glance();
    this.writer.guarded(() => {
      if (this.inputChange()) markCheckpointSpoilt(this.folders);
      this.output.recordDrawings();
      for (const capture of this.captures) capture.poll?.();
    });
  }

  private async noMetricHint(): Promise<string | undefined> {
    const { workload, command } = this.context.batch;
    const lines = [...this.lastError.recent(), this.lastObject];
    const { noMetricHint } = await import("../captures/hint");
    return noMetricHint(this.captured(), workload.capture, command !== undefined, lines);
  }

  private captured(): CapturedRun {
    const { writer, folders } = this;
    const { batch, checkout } = this.context;
    const words =
      batch.command?.slice(1) ?? Object.values(this.options.params).filter((one) => typeof one === "string");
    const record: CapturedRun["record"] = (events, time) => {
      writer.guarded(() => writer.log.record(events, time));
      if (writer.failure) throw new Error(writer.failure);
    };
    return {
      planned: this.run,
      facts: factsOf(this.context, this.run, this.options),
      home: this.context.home,
      secrets: this.context.secrets,
      notice: (message) => this.context.observer.notice?.(message),
      startedAt: this.startedAt,
      ...folders,
      named: words.map((word) => pathInWord(folders.cwd, word)),
      isSource: (path) => Object.hasOwn(checkout?.manifest.files ?? {}, path),
      hasMetric: (name) => writer.log.tally.hasMetric(name),
      record,
      warn: (message) => writer.warn(message),
    };
  }

  private start(): Job {
    const { home, batch, supervisor, checkout, env, forwardStdin, interactive, terminal } = this.context;
    const { run, folders } = this;
    const { gpu } = this.options;
    const params = withFloats(this.options.params, floatMarks(batch.workload.params));
    if (checkout) fillWorkspace(home, checkout, folders.cwd);
    this.hadCheckpoint = openCheckpoint(folders);
    writeFileSync(this.paramsFile, `${stringifyJson(params)}\n`);
    const { timeout_s, grace_s } = batch.workload;
    return supervisor.start({
      command: batch.command ?? ["./run.sh", ...workloadArguments(batch.workload, params, run.seed)],
      cwd: folders.cwd,
      env: {
        ...this.captures.reduce<Env>((given, capture) => Object.assign(given, capture.variables?.(given)), { ...env }),
        ...paramVariables(params),
        ...gpu?.variables,
        ADB_RUN_ID: run.id,
        ADB_RUN_DIR: folders.runDir,
        ADB_SEED: String(run.seed),
        TRIALBOOK_PARAMS: this.paramsFile,
        TRIALBOOK_CHECKPOINT_DIR: folders.checkpointDir,
      },
      stdin: batch.frozen && !interactive ? { file: this.paramsFile } : forwardStdin ? "inherit" : undefined,
      terminal,
      onStdout: this.sink("stdout"),
      onStderr: this.sink("stderr"),
      timeoutMs: timeout_s === undefined || interactive ? undefined : timeout_s * 1000,
      graceMs: grace_s * 1000,
    });
  }

  /** The record is written while the workload starts up; none of its output is read before that. */
  private async attend(job: Job): Promise<JobOutcome> {
    if (this.stopReason) job.stop();
    this.writer.markRunning();
    this.writer.warn(this.context.warning);
    for (const warning of this.context.batch.warnings ?? []) this.writer.warn(warning);
    const outcome = await job.outcome;
    const cause = this.context.endedFromOutside?.();
    if (cause) this.stopReason ??= () => cause;
    if (outcome.interrupted) this.stopReason ??= () => "Ctrl-C was typed";
    return outcome;
  }

  private sink(stream: Stream): OutputSink {
    const { observer } = this.context;
    return (bytes) => {
      observer.output?.(stream, bytes);
      // After a failed write the output is still read, so that the job is not left blocked on a full pipe.
      if (!this.writer.failure) this.writer.guarded(() => this.output.output(stream, bytes));
      if (observer.isUnread?.(stream)) this.job?.closeOutput(stream);
      return observer.flush?.();
    };
  }

  private endingOf({ exitCode, signal, endedBy, cpuSeconds, maxRssBytes }: JobOutcome): RunEnding {
    const ended = (phase: Phase, reason: string | null): RunEnding => {
      return { phase, reason, exit_code: exitCode, resources: { cpu_s: cpuSeconds, max_rss_bytes: maxRssBytes } };
    };
    const timeout = this.context.batch.workload.timeout_s ?? 0;
    if (endedBy === "timeout") return ended("failed", `timeout after ${formatDuration(timeout)}`);
    if (this.stopReason || endedBy) return ended("interrupted", this.stopReason?.() ?? "stopped");
    const { mishap } = this.writer.log.tally;
    if (exitCode === 0) return ended(mishap?.phase ?? "completed", mishap?.reason.slice(0, LONGEST_REASON) ?? null);
    return {
      ...ended(signal ? "interrupted" : "failed", reasonOfExit(exitCode, signal)),
      last_error: this.lastError.find(),
    };
  }

  private tidy(isCheckpointSpent: boolean): void {
    try {
      rmSync(this.paramsFile, { force: true });
      retireCheckpoint(this.folders, isCheckpointSpent);
    } catch (error) {
      this.context.observer.notice?.(`the checkpoint stays in its place: ${toTrialbookError(error).message}`);
    }
  }
}
