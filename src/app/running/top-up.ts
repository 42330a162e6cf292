// Runs more seeds of conditions that the home knows, from their frozen sources.

import { z } from "zod";
import { checkBatchSize, slotsFor } from "../../runner/planning/plan";
import { latestBatchOf, planLike } from "../../runner/planning/replan";
import { NothingToRun } from "../../runner/planning/submit";
import { operation } from "../operation";
import { shaped, string, strings } from "../reply";
import { catchUpWithSlurm, dispatch } from "./dispatch";

const HINT = "conditions and seeds go together, and with nothing else";

/** Starts the pairs that have no completed or live run: one batch for each source. `batch` is the first. */
export const topUp = operation({
  summary: "Run more seeds of conditions, from their frozen sources",
  input: z.object({
    conditions: z.array(z.string()).min(1).describe(`conditions' ids, to run from their frozen sources; ${HINT}`),
    seeds: z.array(z.int().min(0)).min(1).describe(`the seeds for those conditions, such as [4, 5]; ${HINT}`),
  }),
  reply: shaped<{ batch: string; batches: string[] }>(() => ({ batch: string, batches: strings })),
  async run(caller, request) {
    const { home, env } = caller;
    await catchUpWithSlurm(caller);
    const [conditions, seeds] = [[...new Set(request.conditions)], [...new Set(request.seeds)]];
    checkBatchSize(conditions.length * seeds.length);
    const latest = conditions.map((condition) => ({ condition, batch: latestBatchOf(home, condition) }));
    const plans = [...Map.groupBy(latest, ({ batch }) => `${batch.source} ${batch.experiment}`).values()].map(
      (group) => {
        const newest = group.reduce((best, next) => (next.batch.id > best.batch.id ? next : best));
        const slots = slotsFor(
          group.map(({ condition }) => condition),
          seeds,
        );
        const plan = planLike(home, newest.batch, slots, "missing", { env });
        plan.template.chosen_by = "top-up";
        return plan;
      },
    );
    const batches: string[] = [];
    for (const plan of plans) if (plan.slots.length > 0) batches.push((await dispatch(caller, plan)).batch);
    if (!batches[0]) throw new NothingToRun(conditions.length * seeds.length);
    return { batch: batches[0], batches };
  },
});
