// A batch: the runs that one command asked for. Its record is written once, before any of them starts;
// runs that are chosen later are appended beside it.
import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { decodeTime, ulid } from "ulid";
import type { SlurmSettings } from "../../catalog/project/slurm-settings";
import type { Workload } from "../../catalog/workload/workload";
import { TrialbookError } from "../../system/errors";
import {
  appendShared,
  ifPresent,
  listFolder,
  makeFolder,
  publishFolder,
  readRecord,
  writeRecord,
} from "../../system/files";
import { isObject, type JsonObject } from "../../system/formats/json";
import { appendRecords, readRecords } from "../../system/formats/jsonl";
import { type GpuSettings, gpuPlaces } from "../../system/gpus/choice";
import { isAlive, type Owner } from "../../system/ownership/liveness";
import { enqueue, pendingCommands } from "../../system/ownership/queue";
import { noteChanges } from "../changes";
import { CONDITION_ID, type Home, type RunRef, ULID } from "../home";
import { STALE_AFTER_MS } from "../run/state";
import { storeFinishCommand } from "./finish-command";
import { SlurmTasks, withLatestAttempts } from "./slurm-tasks";
import type { Steering } from "./steering";

/** One sample that is wanted: a condition with a seed. */
export interface Slot {
  condition: string;
  seed: number;
  replicate: number;
  /** The last run of this condition and seed, if that did not complete. */
  previous_attempt?: string;
  /** Set if another run of this condition and seed was live when it was planned. */
  twin?: true;
}

export interface PlannedRun extends RunRef, Slot {}

export const slotKey = ({ condition, seed }: Pick<Slot, "condition" | "seed">): string => `${condition} ${seed}`;

export const MAX_JOBS = 1000;

/** How a batch is executed. None of this is part of a condition. */
export interface BatchSettings extends GpuSettings {
  jobs?: number;
  max_cost_usd?: number;
  /** What was spent on the batch that this one resumes. It counts toward the cap. */
  spent_usd?: number;
  /** Present for a batch that Slurm executes. */
  slurm?: SlurmSettings;
  /** The user's command for its end. It is stored apart, so a record that was read lacks it. */
  on_finish?: string;
}

/** All of a batch that a later one can take over. */
export interface BatchTemplate {
  project: string | null;
  project_dir: string;
  experiment: string;
  experiment_dir: string;
  frozen: boolean;
  source: string;
  fetch_ref: string;
  dirty: boolean;
  /** The git revision that its code was taken from, if that was not the work tree. */
  rev?: string;
  workload: Workload;
  settings: BatchSettings;
  /** What was noticed at launch. Each run records it. */
  warnings?: string[];
  /** For `exec`: what is run in place of run.sh. */
  command?: string[];
  /** Set if its runs are chosen as results come in, so that there may be more than it has so far. */
  grows?: true;
  /** What chooses them. */
  steering?: Steering;
  /** Set if earlier results decided that its runs were wanted: `top-up`, or the kind of its steering. */
  chosen_by?: string;
  /** The code of those of its conditions that have another source or experiment. */
  sides?: BatchSide[];
}

export type BatchCode = Pick<
  BatchTemplate,
  | "project"
  | "project_dir"
  | "experiment"
  | "experiment_dir"
  | "frozen"
  | "source"
  | "fetch_ref"
  | "dirty"
  | "rev"
  | "workload"
>;

export interface BatchSide extends BatchCode {
  conditions: string[];
}

export function sideOf(code: BatchCode, conditions: string[]): BatchSide {
  const { project, project_dir, experiment, experiment_dir, frozen, source, fetch_ref, dirty, rev, workload } = code;
  return {
    project,
    project_dir,
    experiment,
    experiment_dir,
    frozen,
    source,
    fetch_ref,
    dirty,
    rev,
    workload,
    conditions,
  };
}

export function sourcesOf({ source, sides = [] }: BatchTemplate): string[] {
  return [source, ...sides.map((side) => side.source)];
}

/** The batch, with the code of that condition in place of its own. */
export function asSeenBy<Batch extends BatchTemplate>(batch: Batch, condition: string): Batch {
  const side = batch.sides?.find(({ conditions }) => conditions.includes(condition));
  if (!side) return batch;
  const { conditions: _conditions, ...code } = side;
  return { ...batch, rev: undefined, ...code };
}

export interface BatchRecord extends BatchTemplate {
  version: 1;
  id: string;
  created_at: string;
  /** The process that executes it, or that sent it to Slurm. */
  owner: Owner;
  /** As read, with those that were appended. */
  runs: PlannedRun[];
}

/** How many runs go on at once, at most. */
export function concurrency({
  settings,
  runs,
  grows,
}: Pick<BatchTemplate, "settings" | "grows"> & { runs: readonly Slot[] }): number {
  const { jobs, slurm } = settings;
  const places = gpuPlaces(settings);
  return Math.min(
    jobs ?? places ?? (slurm ? MAX_JOBS : 1),
    Math.min(places ?? MAX_JOBS, MAX_JOBS),
    grows ? MAX_JOBS : runs.length,
  );
}

/** A twin has one of its own: it would otherwise resume from the other's checkpoint, or delete it. */
export function checkpointDir(
  home: Home,
  batch: { id: string },
  { condition, seed, twin }: Omit<Slot, "replicate">,
): string {
  return `${home.checkpoints}/${condition}/${twin ? `${seed}-${batch.id}` : seed}`;
}

export function publishBatch(home: Home, batch: BatchRecord): void {
  publishFolder(home.batchDir(batch.id), (folder) => {
    makeFolder(`${folder}/control`);
    const { on_finish, ...settings } = batch.settings;
    if (on_finish) storeFinishCommand(folder, on_finish);
    writeRecord(`${folder}/batch.json`, { ...batch, settings });
  });
}

/** A millisecond apart from `after`, so that ids sort in the planned order and differ within their first 12 characters. */
export function withRunIds(slots: readonly Slot[], after: number): PlannedRun[] {
  return slots.map((slot, index) => ({ id: ulid(after + index + 1), ...slot }));
}

const addedFile = (home: Home, id: string): string => `${home.batchDir(id)}/added.jsonl`;

/** For the batch's owner: adds runs to its plan, on disk and then in `batch`. Their conditions must be stored already. */
export function extendBatch(home: Home, batch: BatchRecord, slots: readonly Slot[]): PlannedRun[] {
  const runs = withRunIds(slots, Math.max(Date.now(), decodeTime(batch.runs.at(-1)?.id ?? batch.id)));
  appendRecords(addedFile(home, batch.id), runs);
  for (const run of runs) batch.runs.push(run);
  noteChanges(home, runs);
  return runs;
}

function isPlanned(run: unknown): run is PlannedRun {
  return isObject(run) && ULID.test(String(run.id)) && CONDITION_ID.test(String(run.condition));
}

export function readBatch(home: Home, id: string): BatchRecord | undefined {
  const path = `${home.batchDir(id)}/batch.json`;
  const stored = ULID.test(id) ? readRecord(path) : undefined;
  if (!stored) return undefined;

  if (!Array.isArray(stored.runs) || !stored.runs.every(isPlanned) || !isObject(stored.workload)) {
    throw new TrialbookError("damaged", `cannot read ${path}: it is not a batch record`, "Remove that folder.");
  }
  const batch = { settings: {}, ...stored } as unknown as BatchRecord;
  if (batch.grows) batch.runs = [...batch.runs, ...(readRecords(addedFile(home, id)) as unknown[]).filter(isPlanned)];
  return batch.settings.slurm ? { ...batch, runs: withLatestAttempts(home.batchDir(id), batch.runs) } : batch;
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
  makeFolder(`${home.batchDir(id)}/control`);
  writeFileSync(endedMarker(home, id), "");
}

const notesFile = (home: Home, id: string): string => `${home.batchDir(id)}/control/notes.txt`;

/** Keeps a line about the batch as a whole, such as why it stopped. */
export function addBatchNote(home: Home, id: string, note: string): void {
  appendShared(notesFile(home, id), `${note.replace(/\s+/g, " ")}\n`);
}

export function batchNotes(home: Home, id: string): string[] {
  return [
    ...new Set(
      ifPresent(() => readFileSync(notesFile(home, id), "utf8"))
        ?.split("\n")
        .filter(Boolean),
    ),
  ];
}

export function hasBatchEnded(home: Home, id: string): boolean {
  return existsSync(endedMarker(home, id));
}

export function slurmTasks(home: Home, batch: BatchRecord): SlurmTasks | undefined {
  return batch.settings.slurm && SlurmTasks.of(home.batchDir(batch.id));
}

export function isBatchLive(home: Home, batch: BatchRecord, staleAfterMs = STALE_AFTER_MS): boolean {
  const tasks = slurmTasks(home, batch);
  if (tasks?.canAsk) return !(batch.grows && hasBatchEnded(home, batch.id)) && tasks.mayAnyBeActive();
  // A command that finds itself overtaken takes its batch back.
  const heartbeat = statSync(`${home.batchDir(batch.id)}/batch.json`, { throwIfNoEntry: false })?.mtimeMs;
  return (
    heartbeat !== undefined &&
    isAlive(tasks ? undefined : batch.owner, heartbeat, staleAfterMs) &&
    !hasBatchEnded(home, batch.id)
  );
}

/** A batch whose record is damaged is not among them: nothing can be executing it. */
export function liveBatches(home: Home, staleAfterMs?: number): BatchRecord[] {
  return batchIds(home).flatMap((id) => {
    try {
      const batch = hasBatchEnded(home, id) ? undefined : readBatch(home, id);
      return batch && isBatchLive(home, batch, staleAfterMs) ? [batch] : [];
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
