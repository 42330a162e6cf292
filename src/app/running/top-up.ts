// Runs more seeds of conditions that the home knows, from their frozen sources.
import { checkBatchSize, slotsFor } from "../../runner/planning/plan";
import { batchOf, planLike } from "../../runner/planning/replan";
import { NothingToRun, submitDetached } from "../../runner/planning/submit";
import type { BatchRecord } from "../../runs/batch/record";
import { readCondition } from "../../runs/conditions";
import { runsOfCondition } from "../../runs/find";
import type { Home } from "../../runs/home";
import { readRunRecord } from "../../runs/run/record";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";

export interface TopUpRequest {
  conditions: string[];
  seeds: number[];
}

/** The batch of the condition's newest run, whose workload and settings the new runs take. */
function latestBatch(home: Home, condition: string): BatchRecord {
  const runs = readCondition(home, condition) ? runsOfCondition(home, condition) : [];
  const newest = runs.sort((a, b) => (a.id < b.id ? -1 : 1)).at(-1);
  if (newest) return batchOf(home, readRunRecord(home.runDir(newest)));
  const hint = "Give the whole 64-character id, as /api/v1/runs shows it.";
  throw new TrialbookError("not_found", `${home.root} has no run of the condition "${condition}"`, hint);
}

/** Starts, detached, the pairs that have no completed or live run: one batch for each source. `batch` is the first. */
export async function topUp(
  home: Home,
  request: TopUpRequest,
  env: Env,
): Promise<{ batch: string; batches: string[] }> {
  const [conditions, seeds] = [[...new Set(request.conditions)], [...new Set(request.seeds)]];
  checkBatchSize(conditions.length * seeds.length);
  const latest = conditions.map((condition) => ({ condition, batch: latestBatch(home, condition) }));
  const plans = [...Map.groupBy(latest, ({ batch }) => `${batch.source} ${batch.experiment}`).values()].map((group) => {
    const newest = group.reduce((best, next) => (next.batch.id > best.batch.id ? next : best));
    const slots = slotsFor(
      group.map(({ condition }) => condition),
      seeds,
    );
    return planLike(home, newest.batch, slots, "missing", { env });
  });
  const batches: string[] = [];
  for (const plan of plans) if (plan.slots.length > 0) batches.push((await submitDetached(home, plan, env)).id);
  if (!batches[0]) throw new NothingToRun();
  return { batch: batches[0], batches };
}
