// Executes a published batch, as many runs at a time as it asks for.

import {
  addBatchNote,
  type BatchRecord,
  batchStopRequests,
  concurrency,
  markBatchEnded,
  type PlannedRun,
  touchBatch,
} from "../../runs/batch/record";
import { noteChanges } from "../../runs/changes";
import { readCondition } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { HEARTBEAT_MS, type RunRecord } from "../../runs/run/record";
import { Supervisor } from "../../system/processes/supervisor";
import { formatValue } from "../../text/format";
import { Execution, ON_REQUEST } from "../process/execution";
import { type BatchContext, type BatchOptions, batchContext, noLongerIn } from "./context";
import { type GpuLease, GpuPool } from "./gpus";

const TICK_MS = 200;

export class BatchRunner {
  private readonly active = new Set<Execution>();
  private readonly cancelled = new Set<string>();
  private readonly records: RunRecord[] = [];
  private readonly gpus: GpuPool | undefined;
  private next = 0;
  private stopped = false;
  /** By the runs that have ended, and by earlier attempts at this batch. */
  private spentUsd: number;

  constructor(
    private readonly home: Home,
    private readonly batch: BatchRecord,
    private readonly options: BatchOptions,
  ) {
    const { gpus, spent_usd = 0 } = batch.settings;
    this.gpus = gpus && new GpuPool(gpus, options.env, (message) => this.notice(message));
    this.spentUsd = spent_usd;
  }

  /** The records of the runs that started. Throws only if the home cannot be read or written. */
  async run(): Promise<RunRecord[]> {
    const timers = [setInterval(() => this.tick(), TICK_MS), setInterval(() => this.heartbeat(), HEARTBEAT_MS)];
    try {
      using supervisor = new Supervisor();
      const context = batchContext(this.home, this.batch, supervisor, this.options);
      const lanes = Array.from({ length: concurrency(this.batch) }, () => this.lane(context));
      // Every lane ends its run properly before one's failure is thrown.
      await Promise.allSettled(lanes);
      await Promise.all(lanes);
    } finally {
      timers.forEach(clearInterval);
      this.end();
    }
    return this.records;
  }

  /** Stops the runs in progress, and starts no more. */
  stop(reason: () => string): void {
    this.stopped = true;
    for (const execution of this.active) execution.stop(reason);
  }

  /** Tells the runs in progress that their time is nearly up. */
  warn(reason: () => string): void {
    for (const execution of this.active) execution.warn(reason);
  }

  /** Cuts short the grace period of a stop. */
  kill(): void {
    for (const execution of this.active) execution.kill();
  }

  private async lane(context: BatchContext): Promise<void> {
    try {
      while (this.mayStartAnother()) {
        using lease = this.gpus?.tryTake();
        if (this.gpus && !lease) await Bun.sleep(TICK_MS);
        else await this.execute(context, this.batch.runs[this.next++] as PlannedRun, lease);
      }
    } catch (error) {
      this.stopped = true;
      throw error;
    }
  }

  private mayStartAnother(): boolean {
    this.applyStopRequests();
    while (this.cancelled.has(this.batch.runs[this.next]?.id ?? "")) this.next++;
    if (this.next >= this.batch.runs.length) return false;
    this.applyCostCap(true);
    return !this.stopped;
  }

  private async execute(context: BatchContext, run: PlannedRun, lease: GpuLease | undefined): Promise<void> {
    const condition = readCondition(this.home, run.condition) ?? noLongerIn(this.home, `condition ${run.condition}`);
    const execution = new Execution(context, run, condition.params, lease?.gpu);
    this.active.add(execution);
    const record = await execution.execute();
    this.active.delete(execution);
    this.records.push(record);
    this.spentUsd += record.cost_usd ?? 0;
    if (lease) this.gpus?.report(lease.gpu, record, execution.lastWords);
    if (execution.storeFailure) this.stop(() => "another run could not be recorded");
  }

  private applyStopRequests(): void {
    const { all, runs } = batchStopRequests(this.home, this.batch.id);
    if (all) this.stop(ON_REQUEST);
    for (const id of runs) this.cancelled.add(id);
    for (const execution of this.active) if (runs.has(execution.run.id)) execution.stop(ON_REQUEST);
  }

  /** At the cap nothing more starts; beyond it, the runs in progress are stopped too. */
  private applyCostCap(starting: boolean): void {
    const cap = this.batch.settings.max_cost_usd;
    if (cap === undefined) return;
    const spent = [...this.active].reduce((sum, { recorder }) => sum + (recorder.tally.costUsd ?? 0), this.spentUsd);
    // To a millionth of a dollar, so that ten times 0.1 is the cap of 1 and not just under it.
    const over = Math.round((spent - cap) * 1e6);
    if (over < 0 || (over === 0 && !starting)) return;
    const reason = `the batch reached --max-cost: $${formatValue(spent)} spent of $${formatValue(cap)}`;
    if (!this.stopped) this.notice(reason);
    this.stopped = true;
    if (over > 0) this.stop(() => reason);
  }

  private notice(message: string): void {
    this.options.observer?.notice?.(message);
    ignoringFailure(() => addBatchNote(this.home, this.batch.id, message));
  }

  private tick(): void {
    ignoringFailure(() => this.applyStopRequests());
    this.applyCostCap(false);
    for (const execution of this.active) execution.tick();
  }

  private heartbeat(): void {
    ignoringFailure(() => touchBatch(this.home, this.batch.id));
    for (const execution of this.active) execution.heartbeat();
  }

  private end(): void {
    // An array task is only a part of its batch.
    if (!this.options.slurmJob) ignoringFailure(() => markBatchEnded(this.home, this.batch.id));
    const started = new Set(this.records.map(({ run }) => run));
    const unstarted = this.batch.runs.filter(({ id }) => !started.has(id));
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
