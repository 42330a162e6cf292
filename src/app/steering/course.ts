// What a strategy knows: the runs so far with their values, and its own earlier decisions. All of it is on disk.
import { type Measure, Measures } from "../../query/compare/measures";
import { summaryValue } from "../../query/compare/samples";
import { countedBySeed, countedValue } from "../../query/counted";
import { addBatchNote, type BatchRecord, readBatch, type Slot } from "../../runs/batch/record";
import { type BatchDecision, decisionsOf, recordDecision, type Steering } from "../../runs/batch/steering";
import { runsOfCondition } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";
import { isLive, type RunState, readRun } from "../../runs/run/state";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";

export interface SteeredRun extends RunRef {
  seed: number | bigint;
  /** Live only for a run of this batch that is still to end. */
  state: RunState;
  /** Whether this batch asked for it, or one that it resumes. */
  isOwn: boolean;
  /** Undefined until it has ended, and if it never started. */
  record?: RunRecord;
}

/** So many completed runs without the metric show that it is misnamed. One alone may have diverged. */
const RUNS_TO_MISS_A_METRIC = 3;
const MOST_NAMED = 12;

export class Course {
  readonly steering: Steering;
  /** Oldest first, from the batches that this one resumes too. */
  readonly decisions: BatchDecision[];
  /** The ids of this batch's runs that are still to end. Whoever executes them keeps it. */
  readonly pending = new Set<string>();
  private readonly earlier: BatchRecord[];
  private readonly ended = new Map<string, { record: RunRecord; state: RunState }>();
  private chosen: Measure | undefined;

  constructor(
    readonly home: Home,
    readonly batch: BatchRecord,
    private readonly notify?: (message: string) => void,
  ) {
    this.steering = batch.steering as Steering;
    this.decisions = decisionsOf(home, batch);
    this.earlier = (this.steering.earlier ?? []).flatMap((id) => readBatch(home, id) ?? []);
  }

  /** Each condition and seed that was asked for, once however often it was tried, in order. */
  get slots(): Slot[] {
    const all = [...this.earlier, this.batch].flatMap(({ runs }) => runs);
    return [...new Map(all.map((run) => [`${run.condition} ${run.seed}`, run])).values()];
  }

  /** It is on disk when this returns. `told` is shown to whoever watches. */
  decide<Decision extends BatchDecision>(decision: Decision, told?: string): void {
    recordDecision(this.home, this.batch, decision);
    this.decisions.push(decision);
    if (told) this.notify?.(told);
  }

  /** Shown now, and kept on the batch's page. */
  note(message: string): void {
    addBatchNote(this.home, this.batch.id, message);
    this.notify?.(message);
  }

  /** The runs of these conditions, whoever made them, oldest first. Another batch's live runs are not among them. */
  trials(conditions: Iterable<string>): SteeredRun[] {
    const wanted = new Set(conditions);
    const own = new Set([...this.earlier, this.batch].map(({ id }) => id));
    const found = new Map<string, SteeredRun>();
    for (const { id, condition, seed } of this.batch.runs) {
      const state = this.pending.has(id) ? "running" : "cancelled";
      if (wanted.has(condition)) found.set(id, { id, condition, seed, state, isOwn: true });
    }
    for (const run of [...wanted].flatMap((condition) => runsOfCondition(this.home, condition))) {
      const read = this.pending.has(run.id) ? undefined : this.read(run);
      if (read?.record.seed != null)
        found.set(run.id, { ...run, ...read, seed: read.record.seed, isOwn: own.has(read.record.batch ?? "") });
    }
    return [...found.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /**
   * What the batch goes by. Undefined until one of `trials` has completed with it.
   * Throws, which ends the batch, once enough have completed without it; with `isLast`, once any has.
   */
  measure(trials: readonly SteeredRun[], isLast = false): Measure | undefined {
    if (this.chosen) return this.chosen;
    const completed = trials.flatMap(({ state, record }) => (state === "completed" && record ? record : []));
    if (completed.length === 0) return undefined;
    const reported = new Set(completed.flatMap(({ metrics }) => Object.keys(metrics ?? {})));
    const { metric, goal } = this.steering;
    const declared = Object.entries(this.batch.workload.results).filter(([name]) => reported.has(name));
    try {
      [this.chosen] = new Measures(new Map(declared), reported).chosen({ metric: metric ? [metric] : [], goal });
      return this.chosen;
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      if (completed.length < RUNS_TO_MISS_A_METRIC && !isLast) return undefined;
      if (!metric) throw error;
      const names = [...reported].slice(0, MOST_NAMED).join(", ") + (reported.size > MOST_NAMED ? ", …" : "");
      const message = `${plural(completed.length, "run")} completed without reporting "${metric}"; they report ${names || "no metric"}`;
      const hint = names
        ? "Name one of those with --metric."
        : `Report it with: "$TRIALBOOK" emit metric ${metric} VALUE`;
      throw new TrialbookError("usage", message, hint);
    }
  }

  private read(run: RunRef): { record: RunRecord; state: RunState } | undefined {
    try {
      const read = this.ended.get(run.id) ?? readRun(this.home.runDir(run));
      // A task that Slurm has ended may have left a fresh heartbeat.
      if (isLive(read.state))
        return read.record.batch === this.batch.id ? { ...read, state: "interrupted?" } : undefined;
      this.ended.set(run.id, read);
      return read;
    } catch (error) {
      if (error instanceof TrialbookError) return undefined;
      throw error;
    }
  }
}

/** Null unless it completed with a finite value. */
export function valueIn({ state, record }: SteeredRun, measure: Measure): number | null {
  if (state !== "completed" || !record) return null;
  const { metrics = {}, cost_usd = null, duration_s = null } = record;
  return countedValue(summaryValue({ metric_stats: metrics, cost_usd, duration_s }, measure));
}

/** What has become of each seed of one condition. */
export interface SeedTally {
  /** The completed run that counts, and its value if it has one. */
  counted: Map<string, RunRef>;
  values: Map<string, number>;
  lost: string[];
  pending: string[];
  /** Those of `lost` that failed before this batch began, or under a change of an input, and so deserve another try. */
  stale: string[];
}

export function tallySeeds(trials: SteeredRun[], measure: Measure | undefined): SeedTally {
  const counted = countedBySeed(trials.map((trial) => ({ ...trial, seed: String(trial.seed), source: null, trial })));
  const values = new Map<string, number>();
  const [lost, pending, stale]: [string[], string[], string[]] = [[], [], []];
  for (const [seed, tries] of Map.groupBy(trials, (trial) => String(trial.seed))) {
    const completed = counted.get(seed)?.trial;
    const value = completed && measure ? valueIn(completed, measure) : null;
    const isOpen = ({ state }: SteeredRun): boolean => isLive(state) || state === "cancelled";
    if (value !== null) values.set(seed, value);
    // Until a run has reported the metric, one that lacks it is held against nobody.
    else if (completed ? !measure : tries.some(isOpen)) pending.push(seed);
    else {
      lost.push(seed);
      const own = tries.filter(({ isOwn }) => isOwn);
      // Only once, since the workload may be what rewrites the input.
      const isUntried = own.length === 0 || (own.length === 1 && own[0]?.record?.spoilt);
      if (!completed && isUntried && Number.isSafeInteger(Number(seed))) stale.push(seed);
    }
  }
  return { counted, values, lost, pending, stale };
}

/** Why a run gave no value. */
export function causeOfLoss(run: SteeredRun | undefined): string {
  return [run?.record?.reason ?? "it completed with no finite value", run?.record?.last_error]
    .filter(Boolean)
    .join(": ");
}
