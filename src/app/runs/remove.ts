// Deletes runs for good.

import { z } from "zod";
import type { FoundRun } from "../../runs/find";
import { checkRemovable, recordIfSound, removeRuns } from "../../runs/upkeep/remove";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { flag, text, texts } from "../input";
import type { Caller, IndexedCaller } from "../operation";
import { operation, Unconfirmed } from "../operation";
import { shaped, strings } from "../reply";
import { catchUpWithSlurm } from "../running/dispatch";

const MOST_LISTED = 20;

async function chosenRuns({ index }: IndexedCaller, ids: string[], where: string): Promise<FoundRun[]> {
  // A blank filter matches every run, and is more often an unset variable than a wish.
  if (ids.length > 0 === (where.trim() !== "")) {
    throw new TrialbookError("usage", "name the runs to remove, or give --where, but not both", "See --help.");
  }
  return ids.length > 0 ? ids.map((id) => index.reader.find(id)) : index.all({ where });
}

async function confirmRemoval(caller: Caller, runs: FoundRun[]): Promise<void> {
  const lines = runs.slice(0, MOST_LISTED).map((run) => {
    const record = recordIfSound(caller.home.runDir(run));
    return ["", run.id, ...(record ? [record.experiment, record.phase, record.started_at] : ["damaged"])].join("  ");
  });
  if (runs.length > MOST_LISTED) lines.push(`  and ${runs.length - MOST_LISTED} more`);
  const question = `Delete ${plural(runs.length, "run")} for good, with events and artifacts?`;
  if (!caller.ask) throw new Unconfirmed([...lines, question].join("\n"));
  for (const line of lines) caller.say?.(line);
  await caller.ask(question);
}

export const deleteRuns = operation({
  summary: "Delete runs for good. One that may still be running is a conflict",
  input: z.object({
    ids: texts("runs' ids, or the start of each"),
    where: text("remove the runs that match, instead"),
    yes: flag("do not ask first"),
  }),
  reply: shaped<{ removed: string[] }>(() => ({ removed: strings })),
  async run(caller: IndexedCaller, { ids = [], where = "", yes }) {
    await catchUpWithSlurm(caller);
    const runs = await chosenRuns(caller, ids, where);
    checkRemovable(caller.home, runs);
    if (!yes && runs.length > 0) await confirmRemoval(caller, runs);
    return removeRuns(caller.home, runs);
  },
});
