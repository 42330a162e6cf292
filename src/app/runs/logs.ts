// The events of a run, or of a batch's runs, as they come.

import { z } from "zod";
import { type RunsNow, runsEvents } from "../../query/events/several";
import { readBatch } from "../../runs/batch/record";
import { batchStatus } from "../../runs/batch/status";
import type { Envelope } from "../../runs/events/vocabulary";
import { currentState, findRunOrBatch } from "../../runs/find";
import { isLive } from "../../runs/run/state";
import { flag, wholeNumber, workId } from "../input";
import { operation } from "../operation";
import { boolean, sentAs, shaped } from "../reply";
import { envelope } from "./replies";

interface EventStream {
  isBatch: boolean;
  pages: AsyncIterable<Envelope[]>;
}

export const streamEvents = operation({
  summary: "The events of a run or a batch, whole, a few hundred at a time",
  input: z.object({
    id: workId,
    follow: flag("keep going until it ends"),
    tail: wholeNumber("start this many events before the end of each run", 0),
  }),
  reply: shaped<EventStream>(() => ({ isBatch: boolean, pages: sentAs(() => z.array(z.array(envelope))) })),
  run({ home }, { id, follow = false, tail }) {
    const found = findRunOrBatch(home, id);
    const look = (): RunsNow => {
      if ("run" in found) {
        const state = currentState(home, found.run);
        return { runs: [{ ...found.run, state }], goesOn: follow && isLive(state) };
      }
      const { runs, state } = batchStatus(home, readBatch(home, found.batch.id) ?? found.batch);
      return { runs, goesOn: follow && isLive(state) };
    };
    return { isBatch: "batch" in found, pages: runsEvents(home, look, tail) };
  },
});
