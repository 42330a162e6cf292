// run.json. Fields marked optional are absent from runs that ADB wrote, or that have not ended.

import { statSync, utimesSync } from "node:fs";
import type { Goal } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import { readRecord, writeRecord } from "../../system/files";
import { isObject, type Json, type JsonObject } from "../../system/formats/json";
import type { Owner } from "../../system/ownership/liveness";
import type { LoggedValues, MetricStats, UsageTotals } from "../events/tally";
import type { MetricValue } from "../events/vocabulary";
import type { Warning } from "../events/warnings";

export const HEARTBEAT_MS = 10_000;

export type Phase = "provisioning" | "running" | "completed" | "failed" | "interrupted";

/** The tool that recorded an imported run, and what it calls the run. */
export interface RunOrigin {
  tool: string;
  id: string;
}

const IMPORTED = "imported:";

/** The code of an imported run is not known, so all of one tool's runs have one source. */
export const importedSource = ({ tool }: RunOrigin): string => IMPORTED + tool;
export const isImported = ({ source }: { source?: string | null }): boolean => source?.startsWith(IMPORTED) ?? false;

export interface RunRecord extends LoggedValues {
  run: string;
  condition: string;
  experiment: string;
  source: string;
  fetch_ref: string;
  dirty: boolean;
  /** Null for an imported or streamed run that names none. */
  seed: number | bigint | null;
  replicate: number;
  phase: Phase;
  started_at: string;

  params?: JsonObject;
  /** The paths of the whole numbers among them that the workload got as floats. */
  float_params?: string[];
  env?: JsonObject;
  /** The headline metrics and their direction. */
  results?: Record<string, Goal>;
  project?: string | null;
  batch?: string;
  frozen?: boolean;
  owner?: Owner;
  origin?: RunOrigin;
  /** The run of the same condition and seed that this one retries. */
  previous_attempt?: string;
  /** The run whose workload logged this one, among others, through MLflow. */
  split_from?: string;
  /** How many such runs its workload logged. */
  split_into?: number;
  /** Set if it failed under a change of an input, which says nothing of its condition or its seed. */
  spoilt?: boolean;
  /** Set if an earlier attempt had left something in its checkpoint folder. */
  from_checkpoint?: boolean;
  /** Set if earlier results decided that it was wanted, such as by `race`. */
  chosen_by?: string;
  /** The git revision that its code was taken from, if that was not the work tree. */
  rev?: string;
  /** Those that `--gpus` gave it, between commas. */
  gpu?: string;
  /** The array task that ran it, such as `1234_7`. */
  slurm_job?: string;

  finished_at?: string;
  duration_s?: number;
  summary?: Record<string, MetricValue>;
  realized_params?: JsonObject;
  usage_totals?: UsageTotals;
  exit_code?: number | null;
  /** Why the run did not complete. */
  reason?: string | null;
  /** Of a workload that failed by itself: the line of its output that most likely says why. */
  last_error?: string;
  /** `max_rss_bytes` is null where the job's own peak cannot be told from the runner's. */
  resources?: { cpu_s: number; max_rss_bytes: number | null } | null;
  /** Set if a declared file could not be stored. `clean` then spares the run's workspace and checkpoint. */
  unstored_artifacts?: boolean;
  cost_usd?: number | null;
  metrics?: Record<string, MetricStats>;
  /** Absent if it had none. */
  warnings?: Warning[];
}

export function isFinished(phase: string): boolean {
  return phase !== "provisioning" && phase !== "running";
}

export function writeRunRecord(runDir: string, record: RunRecord, sync = true): void {
  // The first version is replaced within moments, before there is anything to lose.
  writeRecord(
    `${runDir}/run.json`,
    { ...record, status: record.phase },
    { sync: sync && record.phase !== "provisioning" },
  );
}

export function touchHeartbeat(runDir: string): void {
  const now = new Date();
  utimesSync(`${runDir}/run.json`, now, now);
}

export function heartbeatOf(runDir: string): number {
  return statSync(`${runDir}/run.json`).mtimeMs;
}

const isText = (value: Json | undefined): boolean => typeof value === "string";
const isNumber = (value: Json | undefined): boolean => typeof value === "number" || typeof value === "bigint";

const requiredText = ["run", "condition", "experiment", "phase", "started_at"];

/** What readers rely on in the other fields, when they are there. */
const shapes: Record<string, (value: Json) => boolean> = {
  source: isText,
  fetch_ref: isText,
  seed: isNumber,
  replicate: isNumber,
  project: isText,
  batch: isText,
  chosen_by: isText,
  split_from: isText,
  rev: isText,
  reason: isText,
  last_error: isText,
  finished_at: isText,
  duration_s: isNumber,
  cost_usd: isNumber,
  params: isObject,
  logged_params: isObject,
  logged_tags: isObject,
  env: isObject,
  results: isObject,
  owner: isObject,
  origin: isObject,
  summary: isObject,
  usage_totals: isObject,
  resources: isObject,
  warnings: (value) => Array.isArray(value) && value.every((each) => isObject(each) && isText(each.message)),
  metrics: (value) => isObject(value) && Object.values(value).every(isObject),
};

/** Throws a `damaged` error, naming the file, if the record is absent or not a run's. */
export function readRunRecord(runDir: string): RunRecord {
  const path = `${runDir}/run.json`;
  const stored = readRecord(path);
  const damaged = (cause: string): TrialbookError =>
    new TrialbookError("damaged", `cannot read ${path}: ${cause}`, "Restore it from a copy, or remove the run.");
  if (!stored) throw damaged("the file is missing");
  const missing = requiredText.find((key) => !isText(stored[key]));
  if (missing) throw damaged(`it has no ${missing}`);
  for (const key in shapes) {
    const value = stored[key];
    if (value != null && !shapes[key]?.(value)) throw damaged(`${key} has the wrong type`);
  }
  return stored as unknown as RunRecord;
}
