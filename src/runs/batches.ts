// A batch: the runs that one command asked for. Its record is written once, before any of them starts.
import { existsSync, mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { ulid } from "ulid";
import type { Workload } from "../catalog/workload";
import { TrialbookError } from "../system/errors";
import { listFolder, publishFolder, readRecord, writeRecord } from "../system/files";
import { isObject, type JsonObject } from "../system/json";
import { isAlive, type Owner } from "../system/liveness";
import { enqueue, pendingCommands } from "../system/queue";
import { CONDITION_ID, type Home, type RunRef, ULID } from "./home";
import { STALE_AFTER_MS } from "./state";

export interface PlannedRun extends RunRef {
  seed: number;
  replicate: number;
}

export interface BatchRecord {
  version: 1;
  id: string;
  created_at: string;
  /** The process that executes it. */
  owner: Owner;
  project: string | null;
  project_dir: string;
  experiment: string;
  experiment_dir: string;
  frozen: boolean;
  source: string;
  fetch_ref: string;
  dirty: boolean;
  workload: Workload;
  runs: PlannedRun[];
}

export function publishBatch(home: Home, batch: BatchRecord): void {
  publishFolder(home.batchDir(batch.id), (folder) => {
    mkdirSync(`${folder}/control`);
    writeRecord(`${folder}/batch.json`, batch);
  });
}

export function readBatch(home: Home, id: string): BatchRecord | undefined {
  const path = `${home.batchDir(id)}/batch.json`;
  const stored = ULID.test(id) ? readRecord(path) : undefined;
  if (!stored) return undefined;
  const isPlanned = (run: unknown): boolean =>
    isObject(run) && ULID.test(String(run.id)) && CONDITION_ID.test(String(run.condition));
  if (!Array.isArray(stored.runs) || !stored.runs.every(isPlanned) || !isObject(stored.workload)) {
    throw new TrialbookError("damaged", `cannot read ${path}: it is not a batch record`, "Remove that folder.");
  }
  return stored as unknown as BatchRecord;
}

export function batchIds(home: Home): string[] {
  return listFolder(home.batches).filter((name) => ULID.test(name));
}

const endedMarker = (home: Home, id: string): string => `${home.batchDir(id)}/control/ended`;

/** As with a run, the record's mtime is the heartbeat. */
export function touchBatch(home: Home, id: string): void {
  const now = new Date();
  utimesSync(`${home.batchDir(id)}/batch.json`, now, now);
}

/** Says that no more of its runs will start. */
export function markBatchEnded(home: Home, id: string): void {
  mkdirSync(`${home.batchDir(id)}/control`, { recursive: true });
  writeFileSync(endedMarker(home, id), "");
}

export function hasBatchEnded(home: Home, id: string): boolean {
  return existsSync(endedMarker(home, id));
}

export function isBatchLive(home: Home, batch: BatchRecord): boolean {
  const heartbeat = statSync(`${home.batchDir(batch.id)}/batch.json`).mtimeMs;
  return isAlive(batch.owner, heartbeat, STALE_AFTER_MS) && !hasBatchEnded(home, batch.id);
}

/** A batch whose record is damaged is not among them: nothing can be executing it. */
export function liveBatches(home: Home): BatchRecord[] {
  return batchIds(home).flatMap((id) => {
    try {
      const batch = hasBatchEnded(home, id) ? undefined : readBatch(home, id);
      return batch && isBatchLive(home, batch) ? [batch] : [];
    } catch (error) {
      if (error instanceof TrialbookError) return [];
      throw error;
    }
  });
}

/** Asks whoever owns `dir`, a run's folder or a batch's, to stop. In a batch, `run` narrows it to that run. */
export function enqueueStop(dir: string, run?: string): void {
  const command: JsonObject = { action: "stop", requested_at: new Date().toISOString(), ...(run && { run }) };
  enqueue(`${dir}/control`, `${ulid()}-stop.json`, command);
}

export interface StopRequests {
  all: boolean;
  runs: Set<string>;
}

/** A batch's commands stay in its queue, as the record of what was cancelled. */
export function batchStopRequests(home: Home, id: string): StopRequests {
  const stops = pendingCommands(`${home.batchDir(id)}/control`).filter(({ command }) => command.action === "stop");
  return {
    all: stops.some(({ command }) => command.run === undefined),
    runs: new Set(stops.flatMap(({ command }) => (typeof command.run === "string" ? [command.run] : []))),
  };
}
