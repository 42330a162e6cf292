// Writes a planned batch to the home, for this process or a detached one to execute.
import { rmSync } from "node:fs";
import { ulid } from "ulid";
import { type BatchRecord, publishBatch, sourcesOf, withRunIds } from "../../runs/batch/record";
import { markResumed } from "../../runs/batch/steering";
import { noteChanges } from "../../runs/changes";
import { storeCondition } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { awaitRemoval, storeSource } from "../../runs/sources";
import { TrialbookError } from "../../system/errors";
import { DetachedCopy } from "../../system/ownership/detach";
import { type Owner, ownerOf } from "../../system/ownership/liveness";
import type { Env } from "../../system/places";
import { requireSlurm } from "../../system/slurm/commands";
import type { Plan } from "./plan";

/** Thrown for a plan with no runs, which may also be one whose runs another command has just taken. */
export class NothingToRun extends TrialbookError {
  /** `ended` says why the growing `batch` is over. */
  constructor(
    readonly asked: number,
    readonly ended?: string,
    readonly batch?: BatchRecord,
  ) {
    super(
      "conflict",
      ended ?? "every run that was asked for is completed or live already",
      ended ? "Start a new one: it counts the runs that exist." : "Ask for other seeds.",
    );
  }
}

function draftBatch({ template, slots, asked, warnings }: Plan, owner: Owner): BatchRecord {
  if (slots.length === 0 && !template.grows) throw new NothingToRun(asked.length);
  const now = Date.now();
  const runs = withRunIds(slots, now);
  const told = warnings.length > 0 ? [...new Set(warnings)] : undefined;
  return {
    ...template,
    warnings: told,
    version: 1,
    id: ulid(now),
    created_at: new Date(now).toISOString(),
    owner,
    runs,
  };
}

/** Only one batch may go on with a growing one. */
function takeOver(home: Home, { id, steering }: BatchRecord): void {
  const earlier = steering?.earlier?.at(-1);
  if (!earlier || markResumed(home, earlier, id)) return;
  rmSync(home.batchDir(id), { recursive: true });
  throw new TrialbookError("conflict", "another command has just resumed that batch", 'See "trialbook batches".');
}

/** Publishes the source, the conditions and the batch's record, in that order. */
export async function submitBatch(home: Home, plan: Plan, owner: Owner = ownerOf()): Promise<BatchRecord> {
  const storeSources = (): void => {
    for (const source of [plan.source ?? [], plan.sideSources].flat())
      storeSource(home, source.manifest, source.origins);
  };
  for (;;) {
    const batch = draftBatch(plan, owner);
    storeSources();
    for (const condition of plan.conditions.values()) storeCondition(home, condition);
    publishBatch(home, batch);
    takeOver(home, batch);
    // Two commands at once may choose the same runs. Each looks after publishing, so at least one sees the other.
    if (batch.grows || !plan.isOvertaken(batch)) {
      // Until the batch was there, nothing told `clean` that its source is needed.
      for (const source of sourcesOf(batch)) await awaitRemoval(home, source);
      storeSources();
      noteChanges(home, batch.runs);
      return batch;
    }
    rmSync(home.batchDir(batch.id), { recursive: true });
    // The other may have withdrawn too, so both look again after a pause of their own.
    await Bun.sleep(10 + Math.random() * 100);
    plan.isOvertaken(batch);
  }
}

/** Hands the batch to Slurm if its settings say so, by `send` if that is given, and otherwise to a process of our own. */
export async function submitDetached(
  home: Home,
  plan: Plan,
  env: Env,
  send?: (home: Home, batch: BatchRecord, env: Env) => Promise<void>,
): Promise<BatchRecord> {
  if (!plan.template.settings.slurm) return submitToWorker(home, plan, env);
  requireSlurm("sbatch", env);
  const batch = await submitBatch(home, plan);
  await (send ?? (await import("../slurm/submit")).sendWave)(home, batch, env);
  return batch;
}

/** The worker is started first, so that the record can name it as owner, and is then told the batch's id. */
async function submitToWorker(home: Home, plan: Plan, env: Env): Promise<BatchRecord> {
  if (plan.slots.length === 0 && !plan.template.grows) throw new NothingToRun(plan.asked.length);
  await using worker = new DetachedCopy(["worker", "--home", home.root], { env, logDir: home.batches });
  const batch = await submitBatch(home, plan, ownerOf(worker.process.pid));
  await worker.handOver(batch.id, `${home.batchDir(batch.id)}/runner.log`);
  return batch;
}
