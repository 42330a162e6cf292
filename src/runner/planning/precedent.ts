// What earlier runs say about a plan: how long it will take, and whether it repeats work done with other code.
import { readBatch, type Slot } from "../../runs/batch/record";
import { type Condition, readCondition } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { readManifest, type SourceManifest } from "../../runs/sources";
import { meanOf } from "../../stats/summary";
import { TrialbookError, unlessDamaged } from "../../system/errors";
import { listFolder } from "../../system/files";
import { stringifySorted } from "../../system/formats/json";
import { hashJson } from "../../system/hash";
import { type Attempt, AttemptReader, missingSlots } from "./attempts";
import type { Plan } from "./plan";

/** A run of the plan's experiment, with a key for its params. */
type Precedent = Attempt & { source: string; params: string };

export interface EarlierSource {
  source: string;
  /** How many of the plan's runs it has completed. */
  runs: number;
  /** The one whose resume would make the most of the others. */
  batch: string;
  /** Such as `changed train.py`. */
  changes: string[];
}

function readable(home: Home, id: string): Condition | undefined {
  try {
    return readCondition(home, id);
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

function flatten({ files, inputs, links, ...settings }: SourceManifest): Map<string, string> {
  const entries = [
    ...Object.entries({ ...files, ...inputs, ...links }),
    ...Object.entries(settings).map(([key, value]) => [`${key} in workload.yaml`, value] as const),
  ];
  return new Map(entries.map(([name, value]) => [name, stringifySorted(value)]));
}

function changesBetween(before: SourceManifest, after: SourceManifest): string[] {
  const [then, now] = [flatten(before), flatten(after)];
  const names = [...new Set([...then.keys(), ...now.keys()])].sort().filter((name) => then.get(name) !== now.get(name));
  return names.map((name) => `${!then.has(name) ? "added" : now.has(name) ? "changed" : "removed"} ${name}`);
}

export class Precedents {
  private readonly attempts: Precedent[];
  private readonly completed: Precedent[];
  private readonly paramsOf: Map<string, string>;

  /** Reads every condition in the home, so make one only when there is something to run. */
  constructor(
    private readonly home: Home,
    private readonly plan: Plan,
  ) {
    const { experiment, project } = plan.template;
    const related = new Map(
      listFolder(home.conditions).flatMap((name) => {
        const id = name.replace(/\.json$/, "");
        const condition = plan.conditions.get(id) ?? readable(home, id);
        return condition?.experiment === experiment ? [[id, condition] as const] : [];
      }),
    );
    this.paramsOf = new Map([...related, ...plan.conditions].map(([id, { params }]) => [id, hashJson(params)]));
    const others = new AttemptReader(home, new Set(related.keys().filter((id) => !plan.conditions.has(id))));
    this.attempts = [...others.attempts(), ...plan.attempts]
      .filter((attempt) => attempt.project === project)
      .map((attempt) => ({
        ...attempt,
        source: related.get(attempt.condition)?.source ?? "",
        params: this.paramsOf.get(attempt.condition) ?? "",
      }));
    this.completed = this.attempts.filter(({ state }) => state === "completed");
  }

  /** Each slot's likely seconds: the mean of runs with its params, or else of the experiment's. None without any. */
  durations(slots: readonly Slot[]): number[] | undefined {
    if (this.completed.length === 0) return undefined;
    const typical = (runs: Precedent[]): number => meanOf(runs.map(({ duration_s }) => duration_s ?? 0));
    const groups = [...Map.groupBy(this.completed, ({ params }) => params)];
    const byParams = new Map(groups.map(([params, runs]) => [params, typical(runs)]));
    const overall = typical(this.completed);
    return slots.map(({ condition }) => byParams.get(this.paramsOf.get(condition) ?? "") ?? overall);
  }

  /** The newest other source under which some of `slots` completed, with the same params and seed. */
  earlierSource(slots: readonly Slot[]): EarlierSource | undefined {
    const wanted = new Set(slots.map((slot) => this.keyOf(slot)));
    const same = this.completed.filter(({ params, seed, frozen }) => frozen && wanted.has(`${params} ${seed}`));
    const newest = same.reduce<Precedent | undefined>(
      (best, run) => (best && best.id > run.id ? best : run),
      undefined,
    );
    if (!newest || !this.plan.source) return undefined;
    const { source } = newest;
    const batch = this.mostUnfinished(source, wanted) ?? newest.batch;
    const manifest = readManifest(this.home, source);
    const runs = new Set(same.filter((run) => run.source === source).map(({ params, seed }) => `${params} ${seed}`))
      .size;
    return { source, batch, runs, changes: manifest ? changesBetween(manifest, this.plan.source.manifest) : [] };
  }

  private keyOf({ condition, seed }: Slot): string {
    return `${this.paramsOf.get(condition)} ${seed}`;
  }

  /** Of the batches that ran `source`, the newest of those that are missing the most of `wanted`, if any is. */
  private mostUnfinished(source: string, wanted: ReadonlySet<string>): string | undefined {
    const attempts = this.attempts.filter((attempt) => attempt.source === source);
    const batches = [...new Set(attempts.map(({ batch }) => batch))].sort().reverse();
    const runs = batches.flatMap((id) => {
      const batch = unlessDamaged(() => readBatch(this.home, id));
      // The resume of a growing batch goes on with its strategy.
      return batch && !batch.grows ? batch.runs.map((run) => ({ ...run, batch: id })) : [];
    });
    const missing = missingSlots(runs, attempts).filter((run) => wanted.has(this.keyOf(run)));
    return [...Map.groupBy(missing, ({ batch }) => batch)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
  }
}
