// A run as commands, routes and pages show it. Fields are only ever added.

import { asSeenBy, type BatchRecord, type PlannedRun } from "../../runs/batch/record";
import type { LoggedValues, MetricStats, UsageTotals } from "../../runs/events/tally";
import type { ArtifactEvent, MetricValue } from "../../runs/events/vocabulary";
import type { Warning } from "../../runs/events/warnings";
import type { Notes } from "../../runs/run/notes";
import type { RunOrigin, RunRecord } from "../../runs/run/record";
import { foreignSignal } from "../../runs/run/signal";
import type { RunState } from "../../runs/run/state";
import type { Goal } from "../../stats/summary";
import type { Damage } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";

export interface Run extends Notes, LoggedValues {
  id: string;
  condition: string;
  experiment: string;
  state: RunState;
  seed: number | bigint | null;
  replicate: number | null;
  /** Null until it starts. */
  started_at: string | null;
  finished_at: string | null;
  duration_s: number | null;
  project: string | null;
  batch: string | null;
  params: JsonObject;
  /** Each metric's last value. */
  metrics: Record<string, MetricValue>;
  /** The headline metrics, and which way is better. */
  results: Record<string, Goal>;
  /** The one that ended it, if we did not send it. */
  signal?: string;
}

/** All that the index keeps of a run. */
export interface IndexedRun extends Run {
  /** The stored phase, which never reads `interrupted?`. Null until it starts. */
  phase: RunRecord["phase"] | null;
  heartbeat_at: string | null;
  metric_stats: Record<string, MetricStats>;
  summary: Record<string, MetricValue> | null;
  source: string | null;
  /** The record's `fetch_ref`. */
  revision: string | null;
  frozen: boolean | null;
  env: JsonObject;
  exit_code: number | null;
  cost_usd: number | null;
  chosen_by?: string;
  from_checkpoint?: boolean;
  split_into?: number;
  rev?: string;
}

export interface RunDetail
  extends Omit<
    IndexedRun,
    "phase" | "revision" | "heartbeat_at" | "chosen_by" | "from_checkpoint" | "split_into" | "rev"
  > {
  event_count: number;
  fetch_ref: string | null;
  dirty: boolean | null;
  reason: string | null;
  last_error: string | null;
  previous_attempt: string | null;
  /** Only an imported run has one. */
  origin?: RunOrigin;
  split_from?: string;
  gpu: string | null;
  slurm_job: string | null;
  resources: RunRecord["resources"];
  usage_totals: UsageTotals | null;
  warnings: Warning[];
  problems: Damage[];
}

/** Its source is run.sh alone. A command that is recorded where it stands has params, or no batch, and all its code. */
export function isOfPlainExperiment({
  frozen,
  batch,
  params,
}: Pick<IndexedRun, "frozen" | "batch" | "params">): boolean {
  return frozen === false && batch !== null && Object.keys(params).length === 0;
}

/** What only the whole stream can tell. */
export interface RunContents {
  /** The latest `status` event. */
  detail: string | null;
  /** The first few whose files are there, and how many were declared. */
  artifacts: ArtifactEvent[];
  artifact_count: number;
  problems: Damage[];
}

export interface RunList {
  total: number;
  runs: Run[];
  problems: Damage[];
}

/** The record that a planned run will start with, as far as its batch knows it. */
export function plannedRecord(batch: BatchRecord, run: PlannedRun): Partial<RunRecord> {
  const { experiment, project, source, fetch_ref, dirty, frozen, workload } = asSeenBy(batch, run.condition);
  const { seed, replicate, previous_attempt } = run;
  const { results } = workload;
  return {
    experiment,
    project,
    source,
    fetch_ref,
    dirty,
    frozen,
    seed,
    replicate,
    previous_attempt,
    results,
    batch: batch.id,
  };
}

export function toRun(
  { id, condition }: { id: string; condition: string },
  record: Partial<RunRecord>,
  derived: Pick<Run, "state" | "params" | "metrics" | "tags" | "note" | keyof LoggedValues>,
): Run {
  const signal = foreignSignal(record);
  return {
    id,
    condition,
    experiment: record.experiment ?? "",
    seed: record.seed ?? null,
    replicate: record.replicate ?? null,
    started_at: record.started_at ?? null,
    finished_at: record.finished_at ?? null,
    duration_s: record.duration_s ?? null,
    project: record.project ?? null,
    batch: record.batch ?? null,
    results: record.results ?? {},
    ...(signal && { signal }),
    ...derived,
  };
}
