// What was seen of a run, in the form that the index stores. It needs no database, so any thread can make it.
import type { RunRef } from "../../runs/home";
import { isFinished } from "../../runs/run/record";
import { type Json, stringifyJson } from "../../system/formats/json";
import type { IndexedRun } from "../run/run";
import { FEW_METRICS, type PackedStats, packStats } from "../run/stats";
import { type Cell, toCell } from "./database";
import type { Sighting } from "./folder";

/** Queued runs come before any that has started. */
const NOT_YET = Number.MAX_SAFE_INTEGER;

export interface RunEntry extends Pick<IndexedRun, "state" | "source" | "revision">, PackedStats {
  finished: boolean;
  /** Its row of "runs", from recency to signal. */
  cells: Cell[];
  /** These three are JSON. */
  params: string;
  env: string;
  body: string;
  metrics: string[];
  /** Of a wide run's metrics and their stats. */
  statsHash: string | null;
  logged: [name: string, value: Json][];
}

/** No `folder`: it is queued, or gone. No `run`: it is damaged, or gone. */
export interface IndexEntry extends RunRef {
  folder?: { stamp: string; tail: string; problems: string | null };
  run?: RunEntry;
}

const dateCell = (text: string | null): number | null => (text && Date.parse(text)) || null;

function cellsOf(run: IndexedRun): Cell[] {
  const started = dateCell(run.started_at);
  return [
    run.state === "queued" ? NOT_YET : (started ?? 0),
    run.state,
    run.experiment,
    run.id,
    run.project,
    run.batch,
    toCell(run.seed),
    run.seed === null ? null : String(run.seed),
    toCell(run.replicate),
    started,
    dateCell(run.finished_at),
    toCell(run.duration_s),
    toCell(run.exit_code),
    toCell(run.cost_usd),
    toCell(run.frozen),
    run.condition,
    run.tags.length > 0 ? JSON.stringify(run.tags) : null,
    run.note || null,
    run.signal ?? null,
  ];
}

function runEntry(run: IndexedRun): RunEntry {
  const [metrics, { numbers, others }] = [Object.keys(run.metric_stats), packStats(run.metric_stats)];
  const hash = (): string => new Bun.SHA256().update(JSON.stringify(metrics)).update(numbers).digest("hex");
  return {
    state: run.state,
    source: run.source,
    revision: run.revision,
    finished: isFinished(run.phase ?? "running"),
    cells: cellsOf(run),
    params: stringifyJson(run.params),
    env: stringifyJson(run.env),
    body: stringifyJson({ ...run, params: undefined, env: undefined, metrics: undefined, metric_stats: others }),
    metrics,
    numbers,
    others,
    statsHash: metrics.length > FEW_METRICS ? hash() : null,
    logged: Object.entries(run.logged_params ?? {}),
  };
}

export function entryOf({ ref: { id, condition }, folder, run }: Sighting): IndexEntry {
  const problems = folder?.problems.length ? JSON.stringify(folder.problems) : null;
  return { id, condition, folder: folder && { ...folder, problems }, run: run && runEntry(run) };
}
