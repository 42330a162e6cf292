// What a tuning has found so far.
import { z } from "zod";
import { type Landscape, tuningLandscape } from "../../query/tuning/landscape";
import { type TuningResult, tuningResult } from "../../query/tuning/result";
import type { BatchRecord } from "../../runs/batch/record";
import { type TuningSteering, tuningOf } from "../../runs/batch/tuning";
import { findBatch } from "../../runs/find";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import { type IndexedCaller, operation } from "../operation";
import { tuningReply } from "./reply";

export interface TuningView {
  experiment: string;
  steering: TuningSteering;
  result: TuningResult;
  landscape: Landscape | undefined;
}

/** Undefined for another kind of batch. */
export async function tuningView(caller: IndexedCaller, batch: BatchRecord): Promise<TuningView | undefined> {
  const steering = tuningOf(batch);
  if (!steering) return undefined;
  const landscape = await tuningLandscape(caller, batch, steering);
  return {
    experiment: batch.experiment,
    steering,
    landscape,
    result: await tuningResult(caller, batch, steering, landscape),
  };
}

export const showTuning = operation({
  summary: "Show the best params that a tuning has found, with their confirmed figures",
  input: z.object({ id: z.string().describe("the tuning's batch: its id, the start of it, or latest") }),
  reply: tuningReply,
  async run(caller: IndexedCaller, { id }) {
    const batch = findBatch(caller.home, id);
    const view = await tuningView(caller, batch);
    if (view) return view.result;
    throw new TrialbookError(
      "not_found",
      `batch ${shortId(batch.id)} is not a tuning`,
      'Start one with "trialbook tune".',
    );
  },
});
