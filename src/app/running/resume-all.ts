// Goes on with everything that a reboot cut off.

import { hostname } from "node:os";
import { z } from "zod";
import { NothingToRun } from "../../runner/planning/submit";
import { cutOffBatches } from "../../runs/batch/cut-off";
import type { BatchRecord } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import { flag } from "../input";
import { type Caller, operation } from "../operation";
import { number, shaped, string, stringOrNull } from "../reply";
import { dispatch } from "./dispatch";
import { type Placing, placing } from "./placing";
import { planRemainder } from "./request";

interface Resumed {
  from: string;
  /** Null in a dry run. */
  batch: string | null;
  experiment: string;
  runs: number;
}

export interface ResumedBatches {
  resumed: Resumed[];
  refused: { batch: string; message: string; hint: string | null }[];
}

async function resumeOne(caller: Caller, from: BatchRecord, placed: Placing, isDry: boolean): Promise<Resumed> {
  if (from.owner.host !== hostname()) {
    const hint = `To run it here, use "trialbook run --resume ${shortId(from.id)}".`;
    throw new TrialbookError("conflict", `it was launched on ${from.owner.host}`, hint);
  }
  const plan = await planRemainder(caller, { ...placed, batch: from.id });
  const runs = plan.slots.length;
  if (runs === 0 && !plan.template.grows) throw new NothingToRun(plan.asked.length);
  return {
    from: from.id,
    batch: isDry ? null : (await dispatch(caller, plan)).batch,
    experiment: from.experiment,
    runs,
  };
}

export const resumeAllBatches = operation({
  summary: "Resume every batch that a reboot or a kill cut off, in the order of their launch",
  input: z.object({ dry_run: flag("only list them"), ...placing.shape }),
  reply: shaped<ResumedBatches>(() => ({
    resumed: z.array(shaped<Resumed>(() => ({ from: string, batch: stringOrNull, experiment: string, runs: number }))),
    refused: z.array(z.object({ batch: string, message: string, hint: stringOrNull })),
  })),
  async run(caller, { dry_run = false, ...placed }) {
    const reply: ResumedBatches = { resumed: [], refused: [] };
    const refuse = (batch: string, { message, hint }: TrialbookError): void =>
      void reply.refused.push({ batch, message, hint: hint ?? null });
    for (const batch of cutOffBatches(caller.home, refuse)) {
      try {
        reply.resumed.push(await resumeOne(caller, batch, placed, dry_run));
      } catch (error) {
        if (!(error instanceof TrialbookError)) throw error;
        if (!(error instanceof NothingToRun)) refuse(batch.id, error);
      }
    }
    return reply;
  },
});
