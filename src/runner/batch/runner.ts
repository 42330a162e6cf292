// Executes the runs that a chooser gives it, as many at a time as the batch asks for.

import { markBatchTerminated } from "../../runs/batch/cut-off";
import {
  addBatchNote,
  asSeenBy,
  type BatchRecord,
  type BatchSettings,
  batchStopRequests,
  concurrency,
  markBatchEnded,
  type PlannedRun,
  touchBatch,
} from "../../runs/batch/record";
import { noteWait } from "../../runs/batch/waiting";
import { noteChanges } from "../../runs/changes";
import { readCondition } from "../../runs/conditions";
import type { MetricEvent } from "../../runs/events/vocabulary";
import type { Home } from "../../runs/home";
import { HEARTBEAT_MS, type RunRecord } from "../../runs/run/record";
import { type GpuLease, GpuPool } from "../../system/gpus/pool";
import { Supervisor } from "../../system/processes/supervisor";
import { formatValue, shortId } from "../../text/format";
import { Execution, ON_REQUEST } from "../process/execution";
import type { Chooser } from "./chooser";
import { PlannedOrder } from "./chooser";
import { type BatchContext, type BatchOptions, batchContext, noLongerIn } from "./context";
import { obstacleOf } from "./inputs";

const TICK_MS = 200;
/** A run that fails sooner may have a broken GPU. */
const FAST_FAILURE_S = 30;

/** To a millionth of a dollar, so that ten times 0.1 is the cap of 1 and not just under it. */
const overCap = (cap: number, spent: number): number => Math.round((spent - cap) * 1e6);

/** Undefined while there is money left. */
export function costCapReason({ max_cost_usd: cap }: BatchSettings, spent: number): string | undefined {
  if (cap === undefined || overCap(cap, spent) < 0) return undefined;
  return `the batch reached --max-cost: $${formatValue(spent)} spent of $${formatValue(cap)}`;
}

export class BatchRunner {
  private readonly active = new Set<Execution>();
  private readonly cancelled = new Set<string>();
  /** Set once a run could not be written to the home, which stops the batch. */
  couldNotRecord = false;
  /** Set once a changed input or script has kept further runs from starting. */
  wasObstructed = false;
  private readonly records: RunRecord[] = [];
  private readonly gpus: GpuPool | undefined;
  private readonly chooser: Chooser;
  /** By condition, for those that have other code than the batch's own. */
  private readonly sides = new Map<string, BatchContext>();
  /** Resolves when the chooser may have something new to say. */
  private news = Promise.withResolvers<void>();
  private stopped = false;
  /** By the runs that have ended, and by earlier attempts at this batch. */
  private spentUsd: number;

  constructor(
    private readonly home: Home,
    private readonly batch: BatchRecord,
    private readonly options: BatchOptions,
  ) {
    const { gpus, spent_usd = 0 } = batch.settings;
    this.gpus =
      gpus &&
      new GpuPool(batch.settings, {
        order: batch.id,
        who: `batch ${shortId(batch.id)}`,
        env: options.env,
        notify: (message) => this.notice(message),
        onWait: (reason) => {
          ignoringFailure(() => noteWait(home, batch.id, reason));
          options.observer?.waiting?.(reason);
        },
      });
    this.spentUsd = spent_usd;
    this.chooser = options.chooser ?? new PlannedOrder(batch.runs);
  }

  /** The records of the runs that started. Throws only if the home cannot be read or written. */
  async run(): Promise<RunRecord[]> {
    const timers = [setInterval(() => this.tick(), TICK_MS), setInterval(() => this.heartbeat(), HEARTBEAT_MS)];
    try {
      using supervisor = new Supervisor();
      const context = batchContext(this.home, this.batch, supervisor, this.options);
      for (const { conditions } of this.batch.sides ?? []) {
        const own = batchContext(this.home, asSeenBy(this.batch, conditions[0] as string), supervisor, this.options);
        for (const condition of conditions) this.sides.set(condition, own);
      }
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

  /** The same, as by Ctrl-C. */
  interrupt(reason: () => string): void {
    for (const execution of this.active) execution.interrupt(reason);
    this.stop(reason);
  }

  /** The same, as when the machine shuts down: the batch counts as cut off. */
  terminate(reason: () => string): void {
    if (!this.stopped) ignoringFailure(() => markBatchTerminated(this.home, this.batch.id));
    this.stop(reason);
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
        const { promise: news } = this.news;
        if (!(await this.takeTurn(context))) await news;
      }
    } catch (error) {
      this.stopped = true;
      throw error;
    }
  }

  /** Executes the next run. False if there was none to start. It is chosen last, when the most is known. */
  private async takeTurn(context: BatchContext): Promise<boolean> {
    using lease = this.gpus && (await this.gpus.take(() => this.mayStartAnother()));
    const obstacle = obstacleOf(new Set([context, ...this.sides.values()].map(({ inputs }) => inputs)));
    if (obstacle && !this.stopped) {
      this.notice(obstacle);
      this.wasObstructed = true;
      this.stopped = true;
    }
    const run = obstacle || (this.gpus && !lease) ? undefined : await this.chooser.next();
    if (run && !this.stopped) await this.execute(context, run, lease);
    return run !== undefined || this.stopped;
  }

  private wakeLanes(): void {
    this.news.resolve();
    this.news = Promise.withResolvers();
  }

  private mayStartAnother(): boolean {
    this.applyStopRequests();
    if (this.chooser.isOver()) return false;
    this.applyCostCap(true);
    return !this.stopped;
  }

  private async execute(context: BatchContext, run: PlannedRun, gpu: GpuLease | undefined): Promise<void> {
    const condition = readCondition(this.home, run.condition) ?? noLongerIn(this.home, `condition ${run.condition}`);
    const onMetric =
      this.chooser.hearMetric &&
      ((metric: MetricEvent): void => {
        const reason = this.chooser.hearMetric?.(run, metric);
        if (reason) execution.stop(() => reason);
      });
    const execution: Execution = new Execution(this.sides.get(run.condition) ?? context, run, {
      params: condition.params,
      gpu,
      onMetric,
    });
    this.active.add(execution);
    const record = await execution.execute();
    this.active.delete(execution);
    this.records.push(record);
    this.spentUsd += record.cost_usd ?? 0;
    if (gpu) this.gpus?.report(gpu.gpus, fastFailure(record));
    if (execution.writer.failure) {
      this.couldNotRecord = true;
      this.stop(() => "another run could not be recorded");
    }
    this.chooser.hearResult?.(record);
    this.wakeLanes();
  }

  private applyStopRequests(): void {
    const { all, runs } = batchStopRequests(this.home, this.batch.id);
    if (all) this.stop(ON_REQUEST);
    for (const id of runs.difference(this.cancelled)) {
      this.cancelled.add(id);
      this.chooser.hearCancelled(id);
    }
    for (const execution of this.active) if (runs.has(execution.run.id)) execution.stop(ON_REQUEST);
  }

  /** At the cap nothing more starts; beyond it, the runs in progress are stopped too. */
  private applyCostCap(starting: boolean): void {
    const cap = this.batch.settings.max_cost_usd;
    if (cap === undefined) return;
    const spent = [...this.active].reduce((sum, { writer }) => sum + (writer.log.tally.costUsd ?? 0), this.spentUsd);
    const reason = costCapReason(this.batch.settings, spent);
    const isBeyond = overCap(cap, spent) > 0;
    if (!reason || !(isBeyond || starting)) return;
    if (!this.stopped) this.notice(reason);
    this.stopped = true;
    if (isBeyond) this.stop(() => reason);
  }

  private notice(message: string): void {
    this.options.observer?.notice?.(message);
    ignoringFailure(() => addBatchNote(this.home, this.batch.id, message));
  }

  private tick(): void {
    ignoringFailure(() => this.applyStopRequests());
    this.applyCostCap(false);
    for (const execution of this.active) execution.tick();
    this.wakeLanes();
  }

  private heartbeat(): void {
    ignoringFailure(() => touchBatch(this.home, this.batch.id));
    for (const execution of this.active) execution.writer.heartbeat();
  }

  private end(): void {
    // An array task is only a part of its batch.
    if (!this.options.slurmJob) ignoringFailure(() => markBatchEnded(this.home, this.batch.id));
    const started = new Set(this.records.map(({ run }) => run));
    const unstarted = this.batch.runs.filter(({ id }) => !started.has(id));
    if (unstarted.length > 0) noteChanges(this.home, unstarted);
  }
}

function fastFailure({ phase, duration_s = 0, reason, last_error }: RunRecord): string | undefined {
  if (phase !== "failed" || duration_s >= FAST_FAILURE_S) return undefined;
  return [reason, last_error].filter(Boolean).join(": ");
}

/** For upkeep of the batch's folder: a run in progress is worth more, and reports a failing home by itself. */
function ignoringFailure(upkeep: () => void): void {
  try {
    upkeep();
  } catch {
    // See above.
  }
}
