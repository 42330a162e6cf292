// Reads one run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readBatch } from "../../runs/batch/record";
import { batchReason, UNEXPLAINED_STATES } from "../../runs/batch/status";
import { readCondition } from "../../runs/conditions";
import { EventReader } from "../../runs/events/reader";
import { lastValues, type MetricStats, numeric } from "../../runs/events/tally";
import type { ArtifactEvent } from "../../runs/events/vocabulary";
import { currentState, type FoundRun, findRun } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import { artifactFile } from "../../runs/run/artifacts";
import { NOTES_FILE, type Notes, readNotes } from "../../runs/run/notes";
import type { RunRecord } from "../../runs/run/record";
import { isLive, type RunState, readRun } from "../../runs/run/state";
import { Cache } from "../../system/cache";
import { type Damage, plainDamage, TrialbookError, toTrialbookError } from "../../system/errors";
import { isObject, type JsonObject } from "../../system/formats/json";
import { type Digest, digestOf } from "./digest";
import { plannedRecord, type Run, type RunContents, type RunDetail, toRun } from "./run";

interface ConditionParams {
  params?: JsonObject;
  problems: Damage[];
}

/** What a caller that loads many runs need not have read again. */
export interface Known {
  /** Filled as conditions are read. */
  conditions?: Map<string, ConditionParams>;
  /** The names in the run's folder. */
  files?: string[];
}

const ARTIFACTS_LISTED = 10;
/** A live page asks each second, and must not look for every file each time. */
const ARTIFACTS_TRIED = 200;
const NO_NOTES: Notes = { tags: [], note: "" };

interface Loaded {
  /** Present if the events had to be read. */
  digest: Digest | undefined;
  run: Run;
  record: Partial<RunRecord>;
  stats: Record<string, MetricStats>;
  problems: Damage[];
}

export class RunReader {
  private readonly located = new Cache<RunRef>(() => 0);

  /** `locate` is a faster way to the one run that an id starts. Its answer is checked, and it may have none. */
  constructor(
    readonly home: Home,
    private readonly locate?: (prefix: string) => RunRef | undefined,
  ) {}

  /** `id` may be shortened. */
  find(id: string): FoundRun {
    const known = this.located.get(id);
    const isStored = (run: FoundRun | undefined): run is FoundRun => !!run && existsSync(this.home.runDir(run));
    if (isStored(known)) return known;
    const indexed = this.locate?.(id.toUpperCase());
    const run: FoundRun = isStored(indexed) ? indexed : findRun(this.home, id);
    if (!run.planned) this.located.set(run.id, run);
    return run;
  }

  /** Params come from the condition, and metrics from the events unless run.json sums them up. */
  async load(found: FoundRun, knownState?: RunState, known: Known = {}): Promise<Loaded> {
    const runDir = this.home.runDir(found);
    const { record, state } =
      found.planned && (knownState || !existsSync(runDir))
        ? {
            record: plannedRecord(found.planned.batch, found.planned.run),
            state: knownState ?? currentState(this.home, found),
          }
        : readRun(runDir);
    const condition = known.conditions?.get(found.condition) ?? this.paramsOf(found.condition);
    known.conditions?.set(found.condition, condition);
    const problems = [...condition.problems];
    const params = condition.params ?? record.params ?? record.realized_params ?? {};
    const digest = record.metrics || !record.phase ? undefined : await digestOf(runDir);
    const stats = record.metrics ?? digest?.tally.metrics() ?? {};
    if (digest && !isLive(state)) {
      problems.push(...[...digest.damage, ...(digest.torn ? [digest.torn] : [])].map(plainDamage));
    }
    const notes = known.files?.includes(NOTES_FILE) === false ? NO_NOTES : notesIn(runDir, problems);
    const { logged_params, logged_tags } = digest?.tally.loggedValues() ?? record;
    const logged = { ...(logged_params && { logged_params }), ...(logged_tags && { logged_tags }) };
    const run = toRun(found, record, { state, params, metrics: lastValues(stats), ...notes, ...logged });
    return { run, record, stats, problems, digest };
  }

  async detail(found: FoundRun): Promise<RunDetail> {
    const { run, record, stats, problems, digest } = await this.load(found);
    const runDir = this.home.runDir(found);
    const events = new EventReader(runDir);
    const torn = record.metrics && (await events.damageAtEnd());
    const tally = record.usage_totals ? undefined : (await digestOf(runDir)).tally;
    // ADB keeps the fingerprint and the exit code in the stream alone.
    const start = record.env ? undefined : (await events.get(0))?.event;
    const end = record.finished_at && record.exit_code === undefined ? (await events.last(1))[0]?.event : undefined;
    return {
      ...run,
      event_count: await events.count(),
      metric_stats: stats,
      summary: record.summary ?? null,
      source: record.source ?? null,
      fetch_ref: record.fetch_ref ?? null,
      dirty: record.dirty ?? null,
      frozen: record.frozen ?? null,
      env: record.env ?? (isObject(start?.env) ? start.env : {}),
      exit_code: record.exit_code ?? numeric(end?.exit_code) ?? null,
      reason: record.reason ?? this.derivedReason(run),
      last_error: record.last_error ?? null,
      previous_attempt: record.previous_attempt ?? null,
      ...(record.origin && { origin: record.origin }),
      split_from: record.split_from,
      gpu: record.gpu ?? null,
      slurm_job: record.slurm_job ?? null,
      resources: record.resources ?? null,
      usage_totals: record.usage_totals ?? tally?.usage ?? null,
      cost_usd: record.cost_usd ?? tally?.costUsd ?? null,
      warnings: record.warnings ?? digest?.tally.warnings.list() ?? [],
      problems: torn ? [...problems, plainDamage(torn)] : problems,
    };
  }

  async contents(found: FoundRun): Promise<RunContents> {
    const runDir = this.home.runDir(found);
    const { tally, damage } = await digestOf(runDir);
    return {
      detail: tally.detail,
      artifacts: tally.artifacts
        .values()
        .take(ARTIFACTS_TRIED)
        .filter(({ path }) => artifactFile(runDir, path))
        .take(ARTIFACTS_LISTED)
        .toArray(),
      artifact_count: tally.artifacts.size,
      problems: damage.map(plainDamage),
    };
  }

  /** The file of a declared artifact, by its path under artifacts/. */
  async artifact(found: FoundRun, path: string): Promise<{ file: string; declared: ArtifactEvent }> {
    const runDir = this.home.runDir(found);
    const declared = (await digestOf(runDir)).tally.artifacts.get(`artifacts/${path}`);
    const file = declared && artifactFile(runDir, declared.path);
    if (declared && file) return { file, declared };
    const hint = "Only files that the run declared, and that lie in its artifacts folder, are served.";
    throw new TrialbookError("not_found", `run ${found.id} has no artifact "${path}"`, hint);
  }

  private derivedReason({ id, state, batch: batchId }: Run): string | null {
    const batch = batchId && UNEXPLAINED_STATES.includes(state) ? readBatch(this.home, batchId) : undefined;
    const index = batch?.runs.findIndex((run) => run.id === id) ?? -1;
    const fromBatch = batch && index >= 0 ? batchReason(this.home, batch)(index, state) : undefined;
    return fromBatch ?? (state === "interrupted?" ? "its runner is gone, and left no ending" : null);
  }

  private paramsOf(condition: string): ConditionParams {
    let message = "the condition's file is missing";
    try {
      const params = readCondition(this.home, condition)?.params;
      if (params) return { params, problems: [] };
    } catch (error) {
      message = toTrialbookError(error).message;
    }
    return { problems: [{ path: join(this.home.conditions, `${condition}.json`), message }] };
  }
}

function notesIn(runDir: string, problems: Damage[]): Notes {
  try {
    return readNotes(runDir);
  } catch (error) {
    problems.push({ path: `${runDir}/${NOTES_FILE}`, message: toTrialbookError(error).message });
    return NO_NOTES;
  }
}
