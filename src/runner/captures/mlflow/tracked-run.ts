// One of the MLflow runs that a workload starts. What it logs becomes events of the one run that we are recording.
import type { KnownEvent } from "../../../runs/events/vocabulary";
import { MetricHistory } from "./history";
import { type Metric, MlflowError, type Pair, toPairs } from "./protocol";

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

export interface RunKeeper {
  record(events: KnownEvent[]): void;
  /** What goes before this run's names. Asked once. */
  prefixFor(run: TrackedRun): string;
}

export class TrackedRun {
  readonly histories = new Map<string, MetricHistory>();
  readonly isNested: boolean;
  private readonly params = new Map<string, string>();
  private readonly tags: Map<string, string>;
  private chosenPrefix: string | undefined;

  constructor(
    readonly info: RunInfo,
    tags: Pair[],
    private readonly notebook: RunKeeper,
  ) {
    this.tags = new Map(tags.map(({ key, value }) => [key, value]));
    this.isNested = this.tags.has("mlflow.parentRunId");
    info.run_name ||= this.tags.get("mlflow.runName");
  }

  /** Gives the prefix. Nothing is recorded before the first use, so a run made by a request that was retried leaves no trace. */
  open(): string {
    if (this.chosenPrefix === undefined) {
      const prefix = this.notebook.prefixFor(this);
      this.chosenPrefix = prefix;
      this.notebook.record(Array.from(this.tags, ([key, value]) => ({ type: "tag", name: prefix + key, value })));
    }
    return this.chosenPrefix;
  }

  /** All or nothing. What is there already is not recorded again. */
  log({ metrics = [], params = [], tags = [] }: Logged): void {
    this.checkUnchanged(params);
    const prefix = this.open();
    const events: KnownEvent[] = [];
    for (const [type, values, given] of [
      ["param", this.params, params],
      ["tag", this.tags, tags],
    ] as const) {
      for (const { key, value } of given) {
        if (values.get(key) !== value) events.push({ type, name: prefix + key, value });
        values.set(key, value);
      }
    }
    for (const point of metrics) {
      const { key, value } = point;
      const history = this.histories.getOrInsertComputed(key, () => new MetricHistory(point));
      if (!history.add(point)) continue;
      const step = history.recordedStep(point);
      events.push({ type: "metric", name: prefix + key, value: Number.isFinite(value) ? value : String(value), step });
    }
    this.notebook.record(events);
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
