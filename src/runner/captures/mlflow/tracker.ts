// The experiments, runs and models that one workload has told us of. They last as long as its run.
import { randomBytes } from "node:crypto";
import type { KnownEvent } from "../../../runs/events/vocabulary";
import { sha256 } from "../../../system/hash";
import { MlflowError, type Pair } from "./protocol";
import { type RunInfo, type RunKeeper, TrackedRun } from "./tracked-run";

export interface LoggedModel {
  info: Record<string, unknown> & { model_id: string; name: string; tags: Pair[] };
  data: { params: Pair[] };
}

export class Tracker implements RunKeeper {
  /** Names, by id. */
  readonly experiments = new Map([["0", "Default"]]);
  readonly models = new Map<string, LoggedModel>();
  private readonly runs = new Map<string, TrackedRun>();
  private readonly prefixes = new Set<string>();
  private readonly idStart: string;

  /** `work` is the same for every attempt at a condition and seed, so that one can resume the MLflow run of another. */
  constructor(
    work: string,
    readonly record: (events: KnownEvent[]) => void,
  ) {
    this.idStart = sha256(work).slice(0, 16);
  }

  createRun(info: Omit<RunInfo, "run_id" | "status">, tags: Pair[]): TrackedRun {
    return this.addRun({ ...info, run_id: this.idStart + randomBytes(8).toString("hex"), status: "RUNNING" }, tags);
  }

  run(id: string): TrackedRun {
    const run = this.runs.get(id);
    if (run) return run;
    if (id.startsWith(this.idStart)) return this.addRun({ run_id: id, experiment_id: "0", status: "RUNNING" }, []);
    throw new MlflowError("RESOURCE_DOES_NOT_EXIST", `no run ${id}: a script sees only the runs that it started`);
  }

  model(id: string): LoggedModel {
    const model = this.models.get(id);
    if (!model)
      throw new MlflowError("RESOURCE_DOES_NOT_EXIST", `no model ${id}: a script sees only those that it logged`);
    return model;
  }

  /** The first outer run's names are recorded as they are. Any other's go under its own name, so that none is overwritten. */
  prefixFor({ isNested, info }: TrackedRun): string {
    let prefix = "";
    if (isNested || this.prefixes.has("")) {
      const name = info.run_name?.replace(/[/\0]|^\.+$/g, "_").slice(0, 60);
      prefix = `${name || "run-1"}/`;
      for (let copy = 2; this.prefixes.has(prefix); copy++) prefix = `${name || "run"}-${copy}/`;
    }
    this.prefixes.add(prefix);
    return prefix;
  }

  private addRun(info: RunInfo, tags: Pair[]): TrackedRun {
    const run = new TrackedRun(info, tags, this);
    this.runs.set(info.run_id, run);
    return run;
  }
}
