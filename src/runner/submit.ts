// Writes a planned batch to the home, for this process or a detached one to execute.
import { rmSync } from "node:fs";
import { ulid } from "ulid";
import { PLAIN_WORKLOAD } from "../catalog/workload";
import { type BatchRecord, type PlannedRun, publishBatch } from "../runs/batches";
import { noteChanges } from "../runs/changes";
import { storeCondition } from "../runs/conditions";
import type { Home } from "../runs/home";
import { storeSource } from "../runs/sources";
import { type Owner, ownerOf } from "../system/liveness";
import type { Env } from "../system/places";
import { spawnSelf } from "../system/self";
import type { Plan } from "./plan";

/** Replicate by replicate, so that a batch cut short still has every condition on the same seeds. */
export function plannedRuns({ request, conditions, seeds }: Plan): Omit<PlannedRun, "id">[] {
  const base = request.seed ?? seeds.next();
  return Array.from({ length: request.replicates }, (_, index) =>
    [...conditions.keys()].map((condition) => ({ condition, seed: base + index, replicate: index + 1 })),
  ).flat();
}

function draftBatch(plan: Plan, owner: Owner): BatchRecord {
  const { project, experiment, workload } = plan.request;
  const now = Date.now();
  return {
    version: 1,
    id: ulid(now),
    created_at: new Date(now).toISOString(),
    owner,
    project: project.name,
    project_dir: project.root,
    experiment: experiment.id,
    experiment_dir: experiment.dir,
    frozen: workload !== undefined,
    source: plan.source.source,
    ...plan.revision,
    workload: workload ?? PLAIN_WORKLOAD,
    // A millisecond apart, so that ids sort in the planned order and differ within their first 12 characters.
    runs: plannedRuns(plan).map((run, index) => ({ id: ulid(now + index + 1), ...run })),
  };
}

/** Publishes the source, the conditions and the batch's record, in that order. */
export async function submitBatch(home: Home, plan: Plan, owner: Owner = ownerOf()): Promise<BatchRecord> {
  storeSource(home, plan.source.manifest, plan.source.origins);
  for (const condition of plan.conditions.values()) storeCondition(home, condition);
  for (;;) {
    const batch = draftBatch(plan, owner);
    publishBatch(home, batch);
    // Two launches at once may choose the same seeds. Each looks after publishing, so at least one sees the other.
    const taken = plan.request.seed === undefined && plan.seeds.used(batch.id);
    if (!taken || !batch.runs.some((run) => taken.has(run.seed))) {
      noteChanges(home, batch.runs);
      return batch;
    }
    rmSync(home.batchDir(batch.id), { recursive: true });
    await Bun.sleep(Math.random() * 50);
  }
}

/** The worker is started first, so that the record can name it as owner, and is then told the batch's id. */
export async function submitDetached(home: Home, plan: Plan, env: Env): Promise<BatchRecord> {
  const worker = spawnSelf(["worker", "--home", home.root], env);
  try {
    const batch = await submitBatch(home, plan, ownerOf(worker.pid));
    worker.stdin.write(batch.id);
    return batch;
  } finally {
    await worker.stdin.end();
  }
}
