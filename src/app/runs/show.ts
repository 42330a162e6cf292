// Whatever an id names.

import { z } from "zod";
import type { RunDetail } from "../../query/run/run";
import { findRunOrBatch } from "../../runs/find";
import { workId } from "../input";
import type { IndexedCaller } from "../operation";
import { operation, perform } from "../operation";
import { type ShownBatch, showBatch } from "../running/batch";
import { showRun } from "./read";

export const showWork = operation({
  summary: "One run, or one batch with the state of each of its runs",
  input: z.object({ id: workId }),
  reply: z.union([showRun.reply, showBatch.reply]),
  run(caller: IndexedCaller, { id }): Promise<RunDetail | ShownBatch> {
    const found = findRunOrBatch(caller.home, id);
    return "run" in found ? perform(showRun, caller, found.run) : perform(showBatch, caller, found.batch);
  },
});
