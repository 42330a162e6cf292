// Repeats a run, and tells whether it came out the same.
import type { Plan } from "../../runner/planning/plan";
import { batchOf, planLike, type ReplanOptions } from "../../runner/planning/replan";
import type { MetricValue } from "../../runs/events/vocabulary";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";

/** The same frozen code, params and seed, on this machine. Refuses if an input has changed. */
export function planRerun(home: Home, record: RunRecord, options: ReplanOptions): Plan {
  const slot = { condition: record.condition, seed: Number(record.seed), replicate: record.replicate };
  return planLike(home, batchOf(home, record), [slot], "as given", {
    ...options,
    settings: { ...options.settings, slurm: undefined },
  });
}

export interface MetricChange {
  name: string;
  /** Null where that run lacks the metric. */
  before: MetricValue | null;
  after: MetricValue | null;
  /** Set if the last values agree, and only the minimum, maximum or count does not. */
  on_the_way: boolean;
}

type Metrics = NonNullable<RunRecord["metrics"]>;

export function changedMetrics(before: Metrics, after: Metrics): MetricChange[] {
  const [then, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...then.keys(), ...now.keys()])]
    .filter((name) => !Bun.deepEquals(then.get(name), now.get(name)))
    .map((name) => {
      const [first, second] = [then.get(name)?.last ?? null, now.get(name)?.last ?? null];
      return { name, before: first, after: second, on_the_way: first === second };
    });
}
