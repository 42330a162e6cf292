// Starts a plan: in the caller's own process if it stays to watch, and otherwise detached or on Slurm.

import { z } from "zod";
import type { Plan } from "../../runner/planning/plan";
import { submitBatch, submitDetached } from "../../runner/planning/submit";
import { FINISHED_BATCH } from "../../runs/batch/finish-command";
import type { PlannedRun, Slot } from "../../runs/batch/record";
import { liveBatches } from "../../runs/batch/record";
import { withGpus } from "../../system/gpus/choice";
import { readWithSlurm } from "../../system/slurm/queue";
import { plural } from "../../text/format";
import type { Caller } from "../operation";
import type { Shape } from "../reply";
import { number, shaped, string, strings } from "../reply";

export interface StartedBatch {
  batch: string;
  runs: PlannedRun[];
  /** What a question would have been about, had `yes` not answered it, and what was noticed at launch. */
  warnings: string[];
  on: "local" | "slurm";
}

export const slotShape = (): Shape<Slot> => ({
  condition: string,
  seed: number,
  replicate: number,
  previous_attempt: string.optional(),
  twin: z.literal(true).optional(),
});

export const startedBatch = shaped<StartedBatch>(() => ({
  batch: string,
  runs: z.array(shaped<PlannedRun>(() => ({ id: string, ...slotShape() }))),
  warnings: strings,
  on: z.enum(["local", "slurm"]),
}));

/** Call before planning: what is missing or live depends on Slurm's queue, for which a server waits without blocking. */
export async function catchUpWithSlurm({ home }: Caller): Promise<void> {
  if (Bun.which("squeue")) await readWithSlurm(() => liveBatches(home));
}

/** Works out which GPUs the plan's settings mean for this caller. */
export async function findGpus(caller: Caller, { template }: Plan): Promise<void> {
  template.settings = await withGpus(template.settings, caller.env, (line) => caller.warn?.(line));
}

/** The first wave of a growing batch is chosen here, and the later ones on the cluster. */
async function senderFor(caller: Caller, { template }: Plan): Promise<Parameters<typeof submitDetached>[3]> {
  if (!template.steering || !template.settings.slurm) return undefined;
  const { steerOnSlurm } = await import("../steering/waves");
  return (home, batch, env) =>
    steerOnSlurm(home, batch, env, (output) => caller.say?.(String(Buffer.from(output)).trimEnd()));
}

export async function dispatch(caller: Caller, plan: Plan, warnings: string[] = []): Promise<StartedBatch> {
  const { home, env, runBatch } = caller;
  await findGpus(caller, plan);
  if (!env[FINISHED_BATCH]) plan.template.settings.on_finish ??= caller.project?.onFinish;
  const on = plan.template.settings.slurm ? "slurm" : "local";
  const isHere = runBatch && on === "local";
  const [asked, count] = [plan.asked.length, plan.slots.length];
  if (count > 0 && count < asked && !plan.template.grows)
    caller.say?.(`${asked - count} of ${plural(asked, "run")} are completed or live; starting ${count}.`);
  const batch = await (isHere
    ? submitBatch(home, plan)
    : submitDetached(home, plan, env, await senderFor(caller, plan)));
  // A caller that stays hears them from the runs.
  if (isHere) await runBatch(batch);
  else for (const warning of batch.warnings ?? []) caller.warn?.(warning);
  return { batch: batch.id, runs: batch.runs, warnings: [...warnings, ...(batch.warnings ?? [])], on };
}
