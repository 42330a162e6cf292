// Writes one run, from making its folder to its last record. Where its events come from is the caller's business.

import { join } from "node:path";
import { toTrialbookError } from "../../system/errors";
import { makeFolder, publishFolder } from "../../system/files";
import { ownerOf } from "../../system/ownership/liveness";
import { acknowledge, pendingCommands } from "../../system/ownership/queue";
import { noteChanges } from "../changes";
import type { LogOptions } from "../events/log";
import { EventLog } from "../events/log";
import { lastValues } from "../events/tally";
import { ownWarning } from "../events/warnings";
import type { Home, RunRef } from "../home";
import type { Phase, RunRecord } from "./record";
import { touchHeartbeat, writeRunRecord } from "./record";

/** What is known of a run before it starts. With `started_at`, it is one that happened then. */
export type RunFacts = Omit<RunRecord, "phase" | "started_at" | "owner"> & { started_at?: string };

/** Of a reason that a workload gives. */
export const LONGEST_REASON = 2000;

export interface RunEnding
  extends Pick<
    RunRecord,
    "exit_code" | "resources" | "last_error" | "unstored_artifacts" | "split_into" | "from_checkpoint" | "spoilt"
  > {
  phase: Phase;
  reason: string | null;
  /** In milliseconds, if it was not now. */
  time?: number;
}

export interface WriterOptions extends LogOptions {
  /** Called whenever a write to the home fails. */
  onFailure?: () => void;
  /** False for a run that can be written again, whose ending need not survive a power cut. */
  sync?: boolean;
}

export class RunWriter {
  readonly runDir: string;
  readonly log: EventLog;
  /** Set if the home could not be written to. The run then ends as failed, for that reason. */
  failure: string | undefined;
  private record: RunRecord;
  private readonly ref: RunRef;
  private readonly startedAt = performance.now();
  private readonly ownStart: number | undefined;

  /** Publishes the run's folder. Throws, leaving no trace, if that cannot be done. No method throws. */
  constructor(
    private readonly home: Home,
    facts: RunFacts,
    private readonly options: WriterOptions,
  ) {
    this.ref = { id: facts.run, condition: facts.condition };
    this.runDir = home.runDir(this.ref);
    this.ownStart = facts.started_at === undefined ? undefined : Date.parse(facts.started_at);
    const started_at = facts.started_at ?? new Date().toISOString();
    this.record = { ...facts, phase: "provisioning", started_at, owner: ownerOf() };
    publishFolder(this.runDir, (folder) => {
      for (const name of ["artifacts", "workspace", "control"]) makeFolder(join(folder, name));
      writeRunRecord(folder, this.record);
    });
    this.log = new EventLog(this.runDir, facts.run, options);
    const { condition, experiment, source, fetch_ref, dirty, params, seed, replicate, env } = facts;
    const start = { condition, experiment, source, fetch_ref, dirty, spec_params: params, realized_params: params };
    this.guarded(() => this.log.lifecycle({ type: "run.start", ...start, seed, replicate, env }, this.ownStart));
  }

  get elapsedSeconds(): number {
    return Math.round(performance.now() - this.startedAt) / 1000;
  }

  /** Runs a write to the home, and keeps its failure. */
  guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Something of the run could not be recorded. */
  fail(error: unknown): void {
    const { message, hint } = toTrialbookError(error);
    this.failure ??= `could not record the run: ${message}. ${hint ?? ""}`.trim();
    this.options.onFailure?.();
  }

  markRunning(): void {
    this.guarded(() => {
      this.record.phase = "running";
      writeRunRecord(this.runDir, this.record);
      this.log.lifecycle({ type: "run.status", phase: "running" }, this.ownStart);
      noteChanges(this.home, [this.ref]);
    });
  }

  /** Says that something was dropped, ignored or could not be read. It reaches the terminal's summary and the run's page. */
  warn(message: string | undefined, time?: number): void {
    if (message) this.guarded(() => this.log.record([ownWarning(message)], time));
  }

  heartbeat(): void {
    this.guarded(() => touchHeartbeat(this.runDir));
  }

  /** Takes the commands that others have left for this run, and calls `stop` for each that asks for it. */
  takeCommands(stop: () => void): void {
    this.guarded(() => {
      const control = join(this.runDir, "control");
      for (const { name, command } of pendingCommands(control)) {
        if (command.action === "stop") stop();
        acknowledge(control, name);
      }
    });
  }

  finish({ phase, reason, exit_code = null, resources = null, time, ...more }: RunEnding): RunRecord {
    const { tally } = this.log;
    for (const omission of tally.omissions()) this.warn(omission, time);
    const metrics = tally.metrics();
    const results = Object.entries(lastValues(metrics)).filter(([name]) =>
      Object.hasOwn(this.record.results ?? {}, name),
    );
    const ending = {
      duration_s: time === undefined ? this.elapsedSeconds : (time - Date.parse(this.record.started_at)) / 1000,
      summary: Object.fromEntries(results),
      usage_totals: tally.usage,
      exit_code,
    };
    const conclude = (): void => {
      const cause = this.failure ?? reason;
      this.record = {
        ...this.record,
        phase: this.failure ? "failed" : phase,
        reason: cause && this.log.secrets.mask(cause),
      };
    };
    conclude();
    this.guarded(() => this.log.lifecycle({ type: "run.end", phase: this.record.phase, ...ending }, time));
    this.guarded(() => this.log.writer.close(this.options.sync));
    const warnings = tally.warnings.list();
    Object.assign(this.record, ending, tally.loggedValues(), {
      finished_at: new Date(time ?? Date.now()).toISOString(),
      realized_params: this.record.params,
      resources,
      ...(more.last_error && { last_error: more.last_error }),
      ...(more.unstored_artifacts && { unstored_artifacts: true }),
      ...(more.split_into && { split_into: more.split_into }),
      ...(more.spoilt && { spoilt: true }),
      ...(more.from_checkpoint && { from_checkpoint: true }),
      cost_usd: tally.costUsd,
      metrics,
      ...(warnings.length > 0 && { warnings }),
    });
    // Each write may itself fail, and a run that was not wholly recorded must not read as completed.
    conclude();
    this.guarded(() => writeRunRecord(this.runDir, this.record, this.options.sync));
    conclude();
    noteChanges(this.home, [this.ref]);
    return this.record;
  }
}
