// The user's command for a batch's end. It may hold a webhook's secret, so it lies apart from the record, for its owner alone.
import { readFileSync, writeFileSync } from "node:fs";
import { errno } from "../../system/errors";

/** A variable that is set for the command, so that work which it starts does not set off the project's command again. */
export const FINISHED_BATCH = "TRIALBOOK_FINISHED_BATCH";

const commandFile = (batchDir: string): string => `${batchDir}/control/on-finish`;

export function storeFinishCommand(batchDir: string, command: string): void {
  writeFileSync(commandFile(batchDir), command, { mode: 0o600 });
}

/** Undefined if the batch has none, or if it is another user's. */
export function readFinishCommand(batchDir: string): string | undefined {
  try {
    return readFileSync(commandFile(batchDir), "utf8");
  } catch (error) {
    if (errno(error) === "ENOENT" || errno(error) === "EACCES") return undefined;
    throw error;
  }
}

/** True for the first to ask, as several Slurm tasks may each be the last to end. */
export function claimFinishCommand(batchDir: string): boolean {
  try {
    writeFileSync(`${commandFile(batchDir)}.claimed`, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (errno(error) === "EEXIST") return false;
    throw error;
  }
}
