// One of the MLflow runs that a workload starts, as its client sees it. What it logs goes on to a section of our run.
import type { MetricEvent } from "../../../runs/events/vocabulary";
import { MetricHistory } from "./history";
import { type Metric, MlflowError, type Pair, toPairs } from "./protocol";
import type { RunSection, SectionEntry, Sections } from "./sections";

export interface RunInfo {
  run_id: string;
  experiment_id: string;
  run_name?: string;
  user_id?: string;
  status: string;
  start_time?: number;
  end_time?: number;
}

export interface Logged {
  metrics?: Metric[];
  params?: Pair[];
  tags?: Pair[];
}

/** How long the metrics of what seems a continuation wait, in case params follow that show it to be another run. */
const HOLD_MS = 2000;

function metricEvent({ key, value, step }: Metric, { hasSteps }: MetricHistory): MetricEvent {
  const shown = Number.isFinite(value) ? value : String(value);
  return { type: "metric", name: key, value: shown, step: hasSteps ? step : undefined };
}

export class TrackedRun {
  readonly histories = new Map<string, MetricHistory>();
  readonly params = new Map<string, string>();
  readonly tags: Map<string, string>;
  /** Undefined until something is recorded, so a run made by a request that was retried leaves no trace. */
  section: RunSection | undefined;
  private held: SectionEntry[] = [];
  private heldUntil: number | undefined;

  constructor(
    readonly info: RunInfo,
    tags: Pair[],
    private readonly sections: Sections,
  ) {
    this.tags = new Map(tags.map(({ key, value }) => [key, value]));
    info.run_name ||= this.tags.get("mlflow.runName");
    this.held.push({ events: Array.from(this.tags, ([name, value]) => ({ type: "tag", name, value })) });
  }

  get parentId(): string | undefined {
    return this.tags.get("mlflow.parentRunId");
  }

  /** Whether it has logged something that is not recorded yet. */
  private get isHeld(): boolean {
    return this.section === undefined && this.held.length > 1;
  }

  /** Settles where it is recorded, and records what was held. */
  open(): RunSection {
    this.section = this.sections.place(this);
    for (const entry of this.held.splice(0)) this.section.record(entry);
    return this.section;
  }

  openIfDue(): void {
    if (this.isHeld && performance.now() >= (this.heldUntil ?? Number.POSITIVE_INFINITY)) this.open();
  }

  /** All or nothing. What is there already is not recorded again. */
  log({ metrics = [], params = [], tags = [] }: Logged): void {
    this.checkUnchanged(params);
    const events: SectionEntry["events"] = [];
    for (const [type, values, given] of [
      ["param", this.params, params],
      ["tag", this.tags, tags],
    ] as const) {
      for (const { key, value } of given) {
        if (values.get(key) !== value) events.push({ type, name: key, value });
        values.set(key, value);
      }
    }
    for (const point of metrics) {
      const history = this.histories.getOrInsertComputed(point.key, () => new MetricHistory(point));
      const { latest, isMisnumbered } = history;
      if (!history.add(point)) continue;
      // A step's value is its last event, so the point that step 0 ended with is recorded again, at its true step.
      if (history.isMisnumbered && !isMisnumbered) events.push(metricEvent(latest, history));
      events.push(metricEvent(point, history));
    }
    if (this.section || !this.sections.continuedBy(this)) {
      this.open().record({ events });
    } else {
      this.held.push({ events, time: Date.now() });
      if (metrics.length > 0) this.heldUntil ??= performance.now() + HOLD_MS;
    }
    if (this.info.status !== "RUNNING") this.settle();
  }

  /** Records what is held. A metric's result is its last event, so a last point that came early is recorded again. */
  settle(): void {
    if (this.isHeld) this.open();
    for (const history of this.histories.values()) {
      if (history.overtaker) this.section?.record({ events: [metricEvent(history.overtaker, history)] });
      history.overtaker = undefined;
    }
  }

  get artifactUri(): string {
    return `mlflow-artifacts:/${this.info.run_id}`;
  }

  describeInfo(): object {
    const { run_id, run_name = run_id } = this.info;
    return { ...this.info, run_name, run_uuid: run_id, lifecycle_stage: "active", artifact_uri: this.artifactUri };
  }

  describe(): object {
    const metrics = Array.from(this.histories.values(), ({ latest }) => latest);
    const data = { metrics, params: toPairs(this.params), tags: toPairs(this.tags) };
    return { info: this.describeInfo(), data, inputs: {}, outputs: {} };
  }

  private checkUnchanged(params: Pair[]): void {
    const given = new Map<string, string>();
    for (const { key, value } of params) {
      const earlier = this.params.get(key) ?? given.getOrInsert(key, value);
      if (earlier === value) continue;
      const message = `Changing param values is not allowed: ${key} was logged as '${earlier}', and now as '${value}'`;
      throw new MlflowError("INVALID_PARAMETER_VALUE", message);
    }
  }
}
