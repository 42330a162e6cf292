// A run's events as they come.

import { z } from "zod";
import { followEvents } from "../../query/events/pages";
import { EventReader } from "../../runs/events/reader";
import type { Envelope } from "../../runs/events/vocabulary";
import { findRun } from "../../runs/find";
import { flag, runId, wholeNumber } from "../input";
import { operation } from "../operation";
import { sentAs } from "../reply";
import { envelope } from "./replies";

export const streamEvents = operation({
  summary: "A run's events, whole, a few hundred at a time",
  input: z.object({
    id: runId,
    follow: flag("keep going until the run ends"),
    tail: wholeNumber("start this many events before the end", 0),
  }),
  reply: sentAs<AsyncIterable<Envelope[]>>(() => z.array(envelope)),
  async run({ home }, { id, follow, tail }) {
    const run = findRun(home, id);
    const reader = new EventReader(home.runDir(run));
    const after = tail === undefined ? -1 : (await reader.count()) - tail - 1;
    return follow ? followEvents(home, run, after) : reader.scan(after);
  },
});
