// What some conditions have had so far: it decides the next seed, what is still missing, and how long that will take.

import { existsSync } from "node:fs";
import {
  type BatchRecord,
  batchIds,
  hasBatchEnded,
  liveBatches,
  readBatch,
  type Slot,
  slotKey,
  slurmTasks,
  sourcesOf,
} from "../../runs/batch/record";
import { unstartedState } from "../../runs/batch/status";
import { runsOfCondition } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import { GONE_AFTER_MS, isLive, type RunState, readRun } from "../../runs/run/state";
import { TrialbookError, unlessDamaged } from "../../system/errors";

/** One of our own runs. ADB's, with their random seeds, do not count. */
export interface Attempt extends RunRef {
  seed: number;
  batch: string;
  state: RunState;
  frozen: boolean;
  project: string | null;
  duration_s?: number;
  cost_usd?: number | null;
  float_params?: string[];
}

const byId = (a: RunRef, b: RunRef): number => (a.id < b.id ? -1 : 1);

/** Reads an ended run once, however often it is asked. */
export class AttemptReader {
  private readonly known = new Map<string, Attempt | undefined>();

  constructor(
    private readonly home: Home,
    private readonly conditions: ReadonlySet<string>,
  ) {}

  /** As of now, oldest first, queued runs included. */
  attempts(): Attempt[] {
    // Batches first: a run that starts meanwhile is then seen twice, and not missed.
    const queued = liveBatches(this.home, GONE_AFTER_MS).flatMap((batch) => {
      const stateOf = unstartedState(this.home, batch, GONE_AFTER_MS);
      const tasks = slurmTasks(this.home, batch);
      const waiting = batch.runs.flatMap((run, index) => {
        if (!this.conditions.has(run.condition) || stateOf(run) !== "queued") return [];
        // A requeued task has an attempt behind it, and will make another under an id that is not known yet.
        return tasks?.isPending(tasks.taskOf(index)) ? { ...run, id: `${run.id}+` } : run;
      });
      const shared = { batch: batch.id, frozen: batch.frozen, project: batch.project, state: "queued" as const };
      return waiting.map((run): Attempt => ({ ...run, ...shared }));
    });
    const started = this.started();
    return [...started, ...queued.filter(({ id }) => !this.known.has(id))].sort(byId);
  }

  /** Those that have a folder, oldest first. */
  started(): Attempt[] {
    for (const run of [...this.conditions].flatMap((condition) => runsOfCondition(this.home, condition))) {
      if (!this.known.has(run.id) || isLive(this.known.get(run.id)?.state ?? ""))
        this.known.set(run.id, this.read(run));
    }
    return [...this.known.values()].filter((attempt) => attempt !== undefined).sort(byId);
  }

  private read(run: RunRef): Attempt | undefined {
    try {
      const { record, state } = readRun(this.home.runDir(run), GONE_AFTER_MS);
      const { batch, seed, frozen = false, project = null, duration_s, cost_usd, float_params } = record;
      return batch && typeof seed === "number"
        ? { ...run, seed, batch, state, frozen, project, duration_s, cost_usd, float_params }
        : undefined;
    } catch (error) {
      if (error instanceof TrialbookError) return undefined;
      throw error;
    }
  }
}

/** What other batches of the same code are yet to start, for a batch that asks before each of its runs. */
export class OtherQueues {
  /** Those that have ended or have other code, which are not read again. */
  private readonly passed: Set<string>;

  constructor(
    private readonly home: Home,
    private readonly own: BatchRecord,
  ) {
    this.passed = new Set([own.id]);
  }

  /** The keys of those `slots` that are queued there. */
  among(slots: readonly Slot[]): Set<string> {
    const { home } = this;
    const wanted = new Set(slots.map(slotKey));
    const queued = this.open().flatMap((batch) => {
      const runs = batch.runs.filter((run) => wanted.has(slotKey(run)) && !existsSync(home.runDir(run)));
      const stateOf = runs.length > 0 ? unstartedState(home, batch, GONE_AFTER_MS) : undefined;
      return runs.filter((run) => stateOf?.(run) === "queued");
    });
    return new Set(queued.map(slotKey));
  }

  private open(): BatchRecord[] {
    const { home, passed, own } = this;
    return batchIds(home).flatMap((id) => {
      const batch = passed.has(id) || hasBatchEnded(home, id) ? undefined : unlessDamaged(() => readBatch(home, id));
      if (batch && sourcesOf(batch).some((source) => sourcesOf(own).includes(source))) return batch;
      passed.add(id);
      return [];
    });
  }
}

/** The slots that have no completed or live run. */
export function missingSlots<T extends Slot>(slots: readonly T[], attempts: readonly Attempt[]): T[] {
  const counts = ({ state, frozen }: Attempt): boolean => frozen && (state === "completed" || isLive(state));
  const covered = new Set(attempts.filter(counts).map(slotKey));
  return slots.filter((slot) => !covered.has(slotKey(slot)));
}

/** Names, on each slot whose last attempt did not complete, that attempt, and marks those with one live or `queued`. */
export function withPreviousAttempts(
  slots: readonly Slot[],
  attempts: readonly Attempt[],
  queued: Iterable<string> = [],
): Slot[] {
  const last = new Map(attempts.filter(({ state }) => !isLive(state)).map((attempt) => [slotKey(attempt), attempt]));
  const live = new Set([...attempts.filter(({ state }) => isLive(state)).map(slotKey), ...queued]);
  return slots.map(({ condition, seed, replicate }) => {
    if (live.has(slotKey({ condition, seed }))) return { condition, seed, replicate, twin: true };
    const before = last.get(slotKey({ condition, seed }));
    return {
      condition,
      seed,
      replicate,
      ...(before && before.state !== "completed" && { previous_attempt: before.id }),
    };
  });
}

/** Whether any of these is still missing, now that later batches may have filled it in. */
export function isAnyMissing(home: Home, slots: readonly Slot[]): boolean {
  const reader = new AttemptReader(home, new Set(slots.map(({ condition }) => condition)));
  return missingSlots(slots, reader.attempts()).length > 0;
}
