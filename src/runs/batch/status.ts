// How far a batch has got.

import { existsSync } from "node:fs";
import { TrialbookError } from "../../system/errors";
import type { Home } from "../home";
import type { RunRecord } from "../run/record";
import { isLive, type RunState, readRun } from "../run/state";
import { REMOVED, wasRemoved } from "../upkeep/marks";
import {
  type BatchRecord,
  batchNotes,
  batchStopRequests,
  concurrency,
  hasBatchEnded,
  isBatchLive,
  type PlannedRun,
  readBatch,
  slurmTasks,
} from "./record";
import { endOf, successorOf } from "./steering";
import { queueReason, waitOf } from "./waiting";

export type BatchState = "running" | "completed" | "failed" | "interrupted" | "interrupted?";

export interface BatchRun extends PlannedRun {
  state: RunState;
  /** So far, for a live run. */
  duration_s: number | null;
  summary: RunRecord["summary"] | null;
  reason: string | null;
}

/** Of a batch that chooses its runs as results come in. */
export interface SteeringStatus {
  /** Such as `race`. */
  kind: string;
  /** Both are null while it goes on, and if it was cut short. */
  ending: string | null;
  reason: string | null;
  /** The batch that goes on with it. */
  resumed_as: string | null;
}

export interface BatchStatus {
  id: string;
  experiment: string;
  created_at: string;
  state: BatchState;
  /** A guess from the runs that completed. Null without any, or once the batch has ended. */
  seconds_left: number | null;
  /** Of the runs that have ended. */
  cost_usd: number;
  notes: string[];
  /** What its next run waits for, other than the batch's own runs. */
  waits_for: string | null;
  steering?: SteeringStatus;
  runs: BatchRun[];
}

/** Tells the state of the batch's runs that have no folder. Ask for it before looking for the folders. */
export function unstartedState(
  home: Home,
  batch: BatchRecord,
  staleAfterMs?: number,
): (run: PlannedRun) => "queued" | "cancelled" {
  const stops = isBatchLive(home, batch, staleAfterMs) ? batchStopRequests(home, batch.id) : undefined;
  const tasks = stops && slurmTasks(home, batch);
  const dropped = new Set(
    tasks &&
      batch.runs
        .filter((_, index) => index < tasks.size && !tasks.mayBeActive(tasks.taskOf(index)))
        .map(({ id }) => id),
  );
  return ({ id }) => (stops && !stops.all && !stops.runs.has(id) && !dropped.has(id) ? "queued" : "cancelled");
}

/** The states for which no record gives a reason. */
export const UNEXPLAINED_STATES: readonly RunState[] = ["queued", "cancelled", "interrupted?"];

/** What a queued run waits for, and Slurm's word on one that was never started, or was killed with no ending of its own. */
export function batchReason(home: Home, batch: BatchRecord): (index: number, state: RunState) => string | undefined {
  const tasks = slurmTasks(home, batch);
  let queued: string | undefined;
  return (index, state) => {
    if (state === "cancelled" && wasRemoved(home, batch.id, batch.runs[index]?.id as string)) return REMOVED;
    if (tasks)
      return index < tasks.size && UNEXPLAINED_STATES.includes(state) ? tasks.explain(tasks.taskOf(index)) : undefined;
    if (state !== "queued" || batch.settings.slurm) return undefined;
    queued ??= queueReason(home, batch);
    return queued;
  };
}

/** How long `lanes` workers take over jobs of these lengths, started in order. */
export function makespan(lengths: readonly number[], lanes: number): number {
  const ends = new Array<number>(Math.min(lanes, lengths.length)).fill(0);
  for (const length of lengths) {
    const earliest = Math.min(...ends);
    ends[ends.indexOf(earliest)] = earliest + length;
  }
  return Math.max(0, ...ends);
}

/** `completed` holds how long finished runs took, and `elapsed` how long each remaining one has had, in order. */
export function secondsLeft(completed: readonly number[], elapsed: readonly number[], lanes: number): number | null {
  if (completed.length === 0) return null;
  const typical = completed.reduce((sum, seconds) => sum + seconds, 0) / completed.length;
  return makespan(
    elapsed.map((seconds) => Math.max(0, typical - seconds)),
    lanes,
  );
}

function readStarted(runDir: string): { record: Partial<RunRecord>; state: RunState } {
  try {
    return readRun(runDir);
  } catch (error) {
    if (error instanceof TrialbookError) return { record: { reason: error.message }, state: "interrupted?" };
    throw error;
  }
}

/** `isOver` is for the batch's last Slurm task, which is itself still in the queue. */
export function batchStatus(home: Home, asRead: BatchRecord, isOver = false): BatchStatus {
  const live = !isOver && isBatchLive(home, asRead);
  // It may have grown, and ended, since it was read.
  const batch = (asRead.grows && !live && readBatch(home, asRead.id)) || asRead;
  const end = endOf(home, batch);
  const unstarted = unstartedState(home, batch);
  const explain = batchReason(home, batch);
  let cost = 0;
  const runs = batch.runs.map((run, index): BatchRun => {
    const runDir = home.runDir(run);
    const { record, state } = existsSync(runDir) ? readStarted(runDir) : { record: undefined, state: unstarted(run) };
    cost += record?.cost_usd ?? 0;
    const soFar = record?.started_at && isLive(state) ? (Date.now() - Date.parse(record.started_at)) / 1000 : null;
    return {
      ...run,
      state,
      duration_s: record?.duration_s ?? soFar,
      summary: record?.summary ?? null,
      reason: record?.reason ?? explain(index, state) ?? null,
    };
  });
  const only = (...states: RunState[]): boolean =>
    runs.every(({ state, reason }) => states.includes(state) || reason === REMOVED);
  let state: BatchState =
    hasBatchEnded(home, batch.id) || slurmTasks(home, batch)?.canAsk ? "interrupted" : "interrupted?";
  if (live && batch.grows) state = "running";
  else if (batch.steering) state = end ? (end.failure ? "failed" : "completed") : state;
  else if (only("completed")) state = "completed";
  else if (only("completed", "failed")) state = "failed";
  else if (live) state = "running";

  const durations = (keep: (state: RunState) => boolean): number[] =>
    runs.filter((run) => keep(run.state)).map((run) => run.duration_s ?? 0);
  const left = secondsLeft(
    durations((of) => of === "completed"),
    durations(isLive),
    concurrency(batch),
  );
  const { id, experiment, created_at } = batch;
  const notes = batchNotes(home, id);
  return {
    id,
    experiment,
    created_at,
    state,
    seconds_left: state === "running" && !batch.grows ? left : null,
    cost_usd: cost,
    notes,
    waits_for: (state === "running" && waitOf(home, id)) || null,
    ...(batch.steering && {
      steering: {
        kind: batch.steering.kind,
        ending: end?.ending ?? null,
        reason: end?.reason ?? null,
        resumed_as: successorOf(home, id) ?? null,
      },
    }),
    runs,
  };
}
