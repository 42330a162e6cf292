// Watching and stopping what was started.

import { z } from "zod";
import type { BatchRun, BatchStatus } from "../../runs/batch/status";
import { batchStatus } from "../../runs/batch/status";
import { currentState, findBatch, findRun, findRunOrBatch } from "../../runs/find";
import type { RunState } from "../../runs/run/state";
import { isLive } from "../../runs/run/state";
import type { StopReply } from "../../runs/upkeep/stop";
import { stopBatch, stopRun } from "../../runs/upkeep/stop";
import { waitUntil } from "../../system/wait";
import { wholeNumber } from "../input";
import { operation } from "../operation";
import { boolean, number, numberOrNull, oneOf, scalar, shaped, string, stringOrNull, strings } from "../reply";
import { catchUpWithSlurm, slotShape } from "./dispatch";

const batchId = z.string().describe("a batch's id, or the start of it");
const RUN_STATES = "Such as queued, running, completed, failed, interrupted, interrupted? or cancelled.";
export const runState = oneOf<RunState>(RUN_STATES);

export const showBatch = operation({
  summary: "A batch and the state of each of its runs",
  input: z.object({ id: batchId }),
  reply: shaped<BatchStatus>(() => ({
    id: string,
    experiment: string,
    created_at: string,
    state: oneOf("running, completed, failed, interrupted or interrupted?"),
    seconds_left: numberOrNull,
    cost_usd: number,
    notes: strings,
    runs: z.array(
      shaped<BatchRun>(() => ({
        id: string,
        ...slotShape(),
        state: runState,
        duration_s: numberOrNull,
        summary: z.record(string, scalar).nullable(),
        reason: stringOrNull,
      })),
    ),
  })),
  run: ({ home }, { id }) => batchStatus(home, findBatch(home, id)),
});

export const stopWork = operation({
  summary: "Ask a run or a batch to stop",
  input: z.object({
    id: z.string().describe("a run or a batch; the start of an id is enough"),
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
