import { z } from "zod";
import { batchOf, planLike } from "../../runner/planning/replan";
import { submitBatch } from "../../runner/planning/submit";
import type { MetricValue } from "../../runs/events/vocabulary";
import type { RunRecord } from "../../runs/run/record";
import { readRunRecord } from "../../runs/run/record";
import type { RunState } from "../../runs/run/state";
import { isLive } from "../../runs/run/state";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import { runId } from "../input";
import type { Caller, IndexedCaller } from "../operation";
import { operation } from "../operation";
import { boolean, number, scalar, shaped, string, stringOrNull } from "../reply";
import { runState } from "./batch";
import { findGpus } from "./dispatch";
import { batchSettings, localPlacing } from "./placing";

export interface MetricChange {
  name: string;
  /** Null where that run lacks the metric. */
  before: MetricValue | null;
  after: MetricValue | null;
  /** Set if the last values agree, and only the minimum, maximum or count does not. */
  on_the_way: boolean;
}

type Metrics = NonNullable<RunRecord["metrics"]>;

function changedMetrics(before: Metrics, after: Metrics): MetricChange[] {
  const [then, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...then.keys(), ...now.keys()])]
    .filter((name) => !Bun.deepEquals(then.get(name), now.get(name)))
    .map((name) => {
      const [first, second] = [then.get(name)?.last ?? null, now.get(name)?.last ?? null];
      return { name, before: first, after: second, on_the_way: first === second };
    });
}

export interface Rerun {
  original: string;
  /** Null if it was stopped before it started. */
  run: string | null;
  state: RunState;
  same: boolean;
  differences: MetricChange[];
  /** How many metrics the original has. */
  metric_count: number;
}

export const rerun = operation({
  summary:
    "Repeat a run on this machine, with the same frozen code, params and seed. It is refused if an input has changed",
  input: localPlacing.extend({ id: runId }),
  reply: shaped<Rerun>(() => ({
    original: string,
    run: stringOrNull,
    state: runState,
    same: boolean,
    differences: z.array(
      shaped<MetricChange>(() => ({
        name: string,
        before: scalar.nullable(),
        after: scalar.nullable(),
        on_the_way: boolean,
      })),
    ),
    metric_count: number,
  })),
  async run(caller: IndexedCaller & Required<Pick<Caller, "runBatch">>, input): Promise<Rerun> {
    const { home, project, env, index, runBatch } = caller;
    const found = index.reader.find(input.id);
    const { state, metric_stats } = await index.reader.detail(found);
    if (isLive(state) || state === "cancelled") {
      throw new TrialbookError(
        "conflict",
        `run ${shortId(found.id)} is ${state}`,
        "Only a run that has ended can be repeated.",
      );
    }
    const record = readRunRecord(home.runDir(found));
    const slot = { condition: record.condition, seed: Number(record.seed), replicate: record.replicate };
    const batch = batchOf(home, record);
    const plan = planLike(home, batch, [slot], "as given", {
      env,
      project,
      settings: batchSettings({ ...input, on: "local" }, project, batch.settings),
    });
    await findGpus(caller, plan);
    const [repeat] = await runBatch(await submitBatch(home, plan));
    const differences = changedMetrics(metric_stats, repeat?.metrics ?? {});
    return {
      original: found.id,
      run: repeat?.run ?? null,
      state: repeat?.phase ?? "cancelled",
      same: repeat !== undefined && differences.length === 0,
      differences,
      metric_count: Object.keys(metric_stats).length,
    };
  },
});
