// The experiments, runs and models that one workload has told us of. They last as long as its run.
import { randomBytes } from "node:crypto";
import { sha256 } from "../../../system/hash";
import { listed } from "../../../text/format";
import type { CapturedRun } from "../capture";
import { MlflowError, type Pair } from "./protocol";
import { Sections } from "./sections";
import { type RunInfo, TrackedRun } from "./tracked-run";

export interface LoggedModel {
  info: Record<string, unknown> & { model_id: string; name: string; tags: Pair[] };
  data: { params: Pair[] };
}

export interface ModelVersion {
  name: string;
  version: string;
  source: string;
  run_id?: string;
  current_stage: string;
  aliases: string[];
  tags: Pair[];
}

export class Tracker {
  /** Names, by id. */
  readonly experiments = new Map([["0", "Default"]]);
  readonly models = new Map<string, LoggedModel>();
  readonly versions: ModelVersion[] = [];
  readonly runs = new Map<string, TrackedRun>();
  readonly sections: Sections;
  private newest: TrackedRun | undefined;
  /** The same for every attempt at a condition and seed, so that one can resume the MLflow run of another. */
  private readonly idStart: string;

  constructor(
    readonly host: CapturedRun,
    split: boolean,
  ) {
    this.idStart = sha256(`${host.planned.condition} ${host.planned.seed}`).slice(0, 16);
    this.sections = new Sections(host.record, split);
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

  /** Whether no run started after it but its own nested ones, so that only the workload's end may have ended it. */
  mayHaveBeenOpen(run: TrackedRun): boolean {
    const line = new Set([this.newest]);
    for (const one of line) line.add(this.runs.get(one?.parentId ?? ""));
    return line.has(run);
  }

  /** Call when the workload has ended. */
  settle(): void {
    for (const run of this.runs.values()) run.settle();
  }

  /** What comes of the client sending the step 0 for none. */
  stepWarnings(): string[] {
    const histories = [...this.runs.values()].flatMap((run) => [...run.histories.values()]);
    const having = (trait: "isMisnumbered" | "endsWithoutStep"): string[] => [
      ...new Set(histories.filter((history) => history[trait]).map(({ latest }) => latest.key)),
    ];
    const [numbered, ended] = [having("isMisnumbered"), having("endsWithoutStep")];
    return [
      numbered.length > 0 &&
        `the points of ${listed(numbered, 3)} at step 0 were numbered as if they had no step, so curves and --at may read one at a later step. Give each point a step of its own, or count from 1`,
      ended.length > 0 &&
        `the last point of ${listed(ended, 3)} has no step, or step 0. It is the result here, while MLflow and an import take the highest step. Give it a step, or another name`,
    ].filter((warning) => warning !== false);
  }

  /** Call a few times a second. */
  poll(): void {
    this.newest?.openIfDue();
  }

  private addRun(info: RunInfo, tags: Pair[]): TrackedRun {
    const run = new TrackedRun(info, tags, this.sections);
    this.newest?.settle();
    this.newest = run;
    this.runs.set(info.run_id, run);
    return run;
  }
}
