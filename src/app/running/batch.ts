// Watching and stopping what was started.

import { z } from "zod";
import type { TuningResult } from "../../query/tuning/result";
import { batchIds, readBatch } from "../../runs/batch/record";
import type { BatchRun, BatchStatus, SteeringStatus } from "../../runs/batch/status";
import { batchStatus } from "../../runs/batch/status";
import { type BatchSummary, summaryOf } from "../../runs/batch/summary";
import { tuningOf } from "../../runs/batch/tuning";
import { currentState, findBatch, findRun, findRunOrBatch } from "../../runs/find";
import type { RunState } from "../../runs/run/state";
import { isLive } from "../../runs/run/state";
import type { StopReply } from "../../runs/upkeep/stop";
import { stopBatch, stopRun } from "../../runs/upkeep/stop";
import { type Damage, toTrialbookError } from "../../system/errors";
import { waitUntil } from "../../system/wait";
import { wholeNumber, workId } from "../input";
import { type IndexedCaller, operation } from "../operation";
import type { Shape } from "../reply";
import { boolean, damage, number, numberOrNull, oneOf, scalar, shaped, string, stringOrNull, strings } from "../reply";
import { offset } from "../runs/selection";
import { tuningReply } from "../tuning/reply";
import { catchUpWithSlurm, slotShape } from "./dispatch";

const batchId = z.string().describe("a batch's id, the start of it, or latest");
const RUN_STATES = "Such as queued, running, completed, failed, interrupted, interrupted?, pruned or cancelled.";
export const runState = oneOf<RunState>(RUN_STATES);

const batchShape = (): Shape<Omit<BatchStatus, "runs">> => ({
  id: string,
  experiment: string,
  created_at: string,
  state: oneOf("running, completed, failed, interrupted or interrupted?"),
  seconds_left: numberOrNull,
  cost_usd: number,
  notes: strings,
  waits_for: stringOrNull,
  steering: shaped<SteeringStatus>(() => ({
    kind: string,
    ending: stringOrNull,
    reason: stringOrNull,
    resumed_as: stringOrNull,
  })).optional(),
});

export const batchSummaryShape = (): Shape<BatchSummary> => ({
  ...batchShape(),
  total: number,
  counts: z.record(string, number),
});

export const batchRuns = z.array(
  shaped<BatchRun>(() => ({
    id: string,
    ...slotShape(),
    state: runState,
    duration_s: numberOrNull,
    summary: z.record(string, scalar).nullable(),
    reason: stringOrNull,
  })),
);

export interface ShownBatch extends BatchStatus {
  tuning?: TuningResult;
}

export const showBatch = operation({
  summary: "A batch and the state of each of its runs",
  input: z.object({ id: batchId }),
  reply: shaped<ShownBatch>(() => ({ ...batchShape(), runs: batchRuns, tuning: tuningReply.optional() })),
  async run(caller: IndexedCaller, { id }) {
    const batch = findBatch(caller.home, id);
    const status = batchStatus(caller.home, batch);
    const view = tuningOf(batch) && (await (await import("../tuning/show")).tuningView(caller, batch));
    return view ? { ...status, tuning: view.result } : status;
  },
});

interface BatchList {
  total: number;
  batches: BatchSummary[];
  problems: Damage[];
}

export const listBatches = operation({
  summary: "Batches, newest first, each with how many of its runs are in each state",
  input: z.object({ limit: wholeNumber("the most batches to list (default: 20)", 0), offset }),
  reply: shaped<BatchList>(() => ({ total: number, batches: z.array(shaped(batchSummaryShape)), problems: damage })),
  run({ home }, { limit = 20, offset = 0 }) {
    const ids = batchIds(home).sort().reverse();
    const list: BatchList = { total: ids.length, batches: [], problems: [] };
    for (const id of ids.slice(offset, offset + limit)) {
      try {
        const batch = readBatch(home, id);
        if (batch) list.batches.push(summaryOf(batchStatus(home, batch)));
      } catch (error) {
        list.problems.push({ path: home.batchDir(id), message: toTrialbookError(error).message });
      }
    }
    return list;
  },
});

export const stopWork = operation({
  summary: "Ask a run or a batch to stop",
  input: z.object({
    id: workId,
    kind: z.enum(["run", "batch"]).optional().describe("which of the two it is (default: either)"),
    wait_s: wholeNumber("how many seconds to wait for its end, and then give its state", 0, 60),
  }),
  reply: shaped<StopReply & { kind: "run" | "batch" }>(() => ({
    id: string,
    requested: boolean,
    state: runState,
    kind: z.enum(["run", "batch"]),
  })),
  async run(caller, { id, kind, wait_s }): Promise<StopReply & { kind: "run" | "batch" }> {
    const { home } = caller;
    await catchUpWithSlurm(caller);
    const found =
      kind === "run" ? { run: findRun(home, id) } : kind ? { batch: findBatch(home, id) } : findRunOrBatch(home, id);
    const reply = await ("run" in found ? stopRun(home, found.run) : stopBatch(home, found.batch));
    const stateNow = (): StopReply["state"] =>
      "run" in found ? currentState(home, found.run) : batchStatus(home, found.batch).state;
    if (wait_s) await waitUntil(() => !isLive(stateNow()), wait_s * 1000, 50);
    return { ...reply, ...(wait_s && { state: stateNow() }), kind: "run" in found ? "run" : "batch" };
  },
});
