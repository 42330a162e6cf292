// How far a batch has got.
import { existsSync } from "node:fs";
import { TrialbookError } from "../system/errors";
import { type BatchRecord, batchStopRequests, hasBatchEnded, isBatchLive, type PlannedRun } from "./batches";
import type { Home } from "./home";
import { type RunState, readRun } from "./state";

export type BatchState = "running" | "completed" | "failed" | "interrupted" | "interrupted?";

export interface BatchStatus {
  id: string;
  experiment: string;
  created_at: string;
  state: BatchState;
  runs: (PlannedRun & { state: RunState })[];
}

/** Tells the state of the batch's runs that have no folder. Ask for it before looking for the folders. */
export function unstartedState(home: Home, batch: BatchRecord): (run: PlannedRun) => "queued" | "cancelled" {
  const stops = isBatchLive(home, batch) ? batchStopRequests(home, batch.id) : undefined;
  return (run) => (stops && !stops.all && !stops.runs.has(run.id) ? "queued" : "cancelled");
}

function storedState(runDir: string): RunState {
  try {
    return readRun(runDir).state;
  } catch (error) {
    if (error instanceof TrialbookError) return "interrupted?";
    throw error;
  }
}

export function batchStatus(home: Home, batch: BatchRecord): BatchStatus {
  const live = isBatchLive(home, batch);
  const unstarted = unstartedState(home, batch);
  const runs = batch.runs.map((run) => {
    const runDir = home.runDir(run);
    return { ...run, state: existsSync(runDir) ? storedState(runDir) : unstarted(run) };
  });
  const only = (...states: RunState[]): boolean => runs.every(({ state }) => states.includes(state));
  let state: BatchState = hasBatchEnded(home, batch.id) ? "interrupted" : "interrupted?";
  if (only("completed")) state = "completed";
  else if (only("completed", "failed")) state = "failed";
  else if (live) state = "running";
  return { id: batch.id, experiment: batch.experiment, created_at: batch.created_at, state, runs };
}
