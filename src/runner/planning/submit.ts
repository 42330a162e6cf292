// Writes a planned batch to the home, for this process or a detached one to execute.
import { rmSync } from "node:fs";
import { ulid } from "ulid";
import { type BatchRecord, publishBatch } from "../../runs/batch/record";
import { noteChanges } from "../../runs/changes";
import { storeCondition } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { storeSource } from "../../runs/sources";
import { TrialbookError } from "../../system/errors";
import { type Owner, ownerOf } from "../../system/ownership/liveness";
import type { Env } from "../../system/places";
import { spawnSelf } from "../../system/self";
import { requireSlurm } from "../../system/slurm";
import type { Plan } from "./plan";

/** Thrown for a plan with no runs, which may also be one whose runs another launch has just taken. */
export class NothingToRun extends TrialbookError {
  constructor() {
    super("conflict", "every run that was asked for is completed or live already", "Ask for other seeds.");
  }
}

function draftBatch({ template, slots }: Plan, owner: Owner): BatchRecord {
  if (slots.length === 0) throw new NothingToRun();
  const now = Date.now();
  // A millisecond apart, so that ids sort in the planned order and differ within their first 12 characters.
  const runs = slots.map((slot, index) => ({ id: ulid(now + index + 1), ...slot }));
  return { ...template, version: 1, id: ulid(now), created_at: new Date(now).toISOString(), owner, runs };
}

/** Publishes the source, the conditions and the batch's record, in that order. */
export async function submitBatch(home: Home, plan: Plan, owner: Owner = ownerOf()): Promise<BatchRecord> {
  for (;;) {
    const batch = draftBatch(plan, owner);
    if (plan.source) storeSource(home, plan.source.manifest, plan.source.origins);
    for (const condition of plan.conditions.values()) storeCondition(home, condition);
    publishBatch(home, batch);
    // Two launches at once may choose the same runs. Each looks after publishing, so at least one sees the other.
    if (!plan.isOvertaken(batch)) {
      noteChanges(home, batch.runs);
      return batch;
    }
    rmSync(home.batchDir(batch.id), { recursive: true });
    // The other may have withdrawn too, so both look again after a pause of their own.
    await Bun.sleep(10 + Math.random() * 100);
    plan.isOvertaken(batch);
  }
}

/** Hands the batch to Slurm if its settings say so, and otherwise to a process of our own. */
export async function submitDetached(home: Home, plan: Plan, env: Env): Promise<BatchRecord> {
  if (!plan.template.settings.slurm) return submitToWorker(home, plan, env);
  requireSlurm("sbatch", env);
  const batch = await submitBatch(home, plan);
  (await import("../slurm/submit")).sendToSlurm(home, batch, env);
  return batch;
}

/** The worker is started first, so that the record can name it as owner, and is then told the batch's id. */
async function submitToWorker(home: Home, plan: Plan, env: Env): Promise<BatchRecord> {
  const worker = spawnSelf(["worker", "--home", home.root], env);
  try {
    const batch = await submitBatch(home, plan, ownerOf(worker.pid));
    worker.stdin.write(batch.id);
    return batch;
  } finally {
    await worker.stdin.end();
  }
}
