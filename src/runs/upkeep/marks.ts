// What was asked of a run from outside, kept for those who look at it afterwards.
import { existsSync, writeFileSync } from "node:fs";
import { makeFolder } from "../../system/files";
import { batchStopRequests } from "../batch/record";
import type { Home, RunRef } from "../home";

/** The reason of a planned run that has no folder because it was deleted. Its state reads `cancelled`. */
export const REMOVED = "it was removed, with its events and artifacts";

const removals = (home: Home, batch: string): string => `${home.batchDir(batch)}/control/removed`;
/** A run takes the commands from its queue at once, and may then be slow to end. */
const stopMark = (home: Home, run: RunRef): string => `${home.runDir(run)}/control/stopping`;

/** A batch that is not in this home has nothing to show the run by. */
export function markRemoved(home: Home, batch: string, run: string): void {
  if (!existsSync(home.batchDir(batch))) return;
  makeFolder(removals(home, batch));
  writeFileSync(`${removals(home, batch)}/${run}`, "");
}

export function wasRemoved(home: Home, batch: string, run: string): boolean {
  return existsSync(`${removals(home, batch)}/${run}`);
}

export function markStopping(home: Home, run: RunRef): void {
  if (!existsSync(stopMark(home, run))) writeFileSync(stopMark(home, run), "");
}

/** Whether it, or its whole batch, has been asked to stop. */
export function isStopping(home: Home, run: RunRef & { batch: string | null }): boolean {
  return existsSync(stopMark(home, run)) || (run.batch !== null && batchStopRequests(home, run.batch).all);
}
