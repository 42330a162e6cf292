// Executes a published batch, one run after another.
import { type BatchRecord, batchStopRequests, markBatchEnded, type PlannedRun, touchBatch } from "../runs/batches";
import { noteChanges } from "../runs/changes";
import { readCondition } from "../runs/conditions";
import type { Home } from "../runs/home";
import { HEARTBEAT_MS, type RunRecord } from "../runs/record";
import { type Checkout, readManifest } from "../runs/sources";
import { TrialbookError } from "../system/errors";
import type { JsonObject } from "../system/json";
import type { Env } from "../system/places";
import { Secrets } from "../system/secrets";
import { selfExecutable } from "../system/self";
import { Supervisor } from "../system/supervisor";
import { baseEnvironment } from "./environment";
import { type BatchContext, Execution, type RunObserver } from "./execution";
import { fingerprint } from "./fingerprint";
import { workspaceLinks } from "./freeze";

const TICK_MS = 200;

export interface BatchOptions {
  /** The caller's environment. */
  env: Env;
  observer?: RunObserver;
  /** Whether a plain run reads our stdin. */
  forwardStdin?: boolean;
}

export class BatchRunner {
  private readonly active = new Set<Execution>();
  private readonly cancelled = new Set<string>();
  private stopped = false;

  constructor(
    private readonly home: Home,
    private readonly batch: BatchRecord,
    private readonly options: BatchOptions,
  ) {}

  /** The records of the runs that started. Throws only if the home cannot be read or written. */
  async run(): Promise<RunRecord[]> {
    const records: RunRecord[] = [];
    const timers = [setInterval(() => this.tick(), TICK_MS), setInterval(() => this.heartbeat(), HEARTBEAT_MS)];
    try {
      using supervisor = new Supervisor();
      const context = this.context(supervisor);
      for (const run of this.batch.runs) {
        this.applyStopRequests();
        if (this.stopped) break;
        if (!this.cancelled.has(run.id)) records.push(await this.execute(context, run));
      }
    } finally {
      timers.forEach(clearInterval);
      this.end(new Set(records.map((record) => record.run)));
    }
    return records;
  }

  /** Stops the runs in progress, and starts no more. */
  stop(reason: string): void {
    this.stopped = true;
    for (const execution of this.active) execution.stop(reason);
  }

  /** Cuts short the grace period of a stop. */
  kill(): void {
    for (const execution of this.active) execution.kill();
  }

  private async execute(context: BatchContext, run: PlannedRun): Promise<RunRecord> {
    const execution = new Execution(context, run, this.paramsOf(run));
    this.active.add(execution);
    const record = await execution.execute();
    this.active.delete(execution);
    if (execution.storeFailure) this.stop("another run could not be recorded");
    return record;
  }

  private context(supervisor: Supervisor): BatchContext {
    const { home, batch } = this;
    const { env, observer = {}, forwardStdin = false } = this.options;
    const secrets = new Secrets(env, batch.workload.secrets);
    const base = baseEnvironment(batch.workload, batch.frozen, env);
    return {
      home,
      batch,
      supervisor,
      secrets,
      observer,
      forwardStdin,
      checkout: batch.frozen ? this.checkout() : undefined,
      fingerprint: secrets.maskJson(fingerprint(batch.project_dir, base)),
      env: {
        ...base,
        TRIALBOOK: selfExecutable(env),
        TRIALBOOK_PROJECT_DIR: batch.project_dir,
        TRIALBOOK_EXPERIMENT_DIR: batch.experiment_dir,
      },
    };
  }

  private checkout(): Checkout {
    const { source, project_dir, workload } = this.batch;
    const manifest = readManifest(this.home, source) ?? this.missing(`source ${source}`);
    return { source, manifest, links: workspaceLinks(project_dir, workload) };
  }

  private paramsOf({ condition }: PlannedRun): JsonObject {
    return (readCondition(this.home, condition) ?? this.missing(`condition ${condition}`)).params;
  }

  private missing(what: string): never {
    throw new TrialbookError("damaged", `${what} is no longer in ${this.home.root}`, "Launch the experiment again.");
  }

  private applyStopRequests(): void {
    const { all, runs } = batchStopRequests(this.home, this.batch.id);
    if (all) this.stop("stopped on request");
    for (const id of runs) this.cancelled.add(id);
    for (const execution of this.active) if (runs.has(execution.run.id)) execution.stop("stopped on request");
  }

  private tick(): void {
    ignoringFailure(() => this.applyStopRequests());
    for (const execution of this.active) execution.tick();
  }

  private heartbeat(): void {
    ignoringFailure(() => touchBatch(this.home, this.batch.id));
    for (const execution of this.active) execution.heartbeat();
  }

  private end(started: Set<string>): void {
    ignoringFailure(() => markBatchEnded(this.home, this.batch.id));
    const unstarted = this.batch.runs.filter((run) => !started.has(run.id));
    if (unstarted.length > 0) noteChanges(this.home, unstarted);
  }
}

/** For upkeep of the batch's folder: a run in progress is worth more, and reports a failing home by itself. */
function ignoringFailure(upkeep: () => void): void {
  try {
    upkeep();
  } catch {
    // See above.
  }
}
