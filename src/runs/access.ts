// What this user may not do in a home that others write to as well.
import { accessSync, constants } from "node:fs";
import { errno } from "../system/errors";
import { listFolder } from "../system/files";
import { allRuns } from "./find";
import type { Home } from "./home";

export const CHANGE = constants.R_OK | constants.W_OK | constants.X_OK;

export function isDenied(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return false;
  } catch (error) {
    return errno(error) === "EACCES";
  }
}

/** The folders that every member must be able to add to, and that this one cannot. */
export function closedFolders(home: Home): string[] {
  const tops = [home.runs, home.checkpoints, home.conditions, home.batches, home.sources, home.changes];
  const closed = tops.filter((folder) => isDenied(folder, CHANGE));
  if (closed.length > 0) return closed;
  const ofConditions = [home.runs, home.checkpoints].flatMap((top) => listFolder(top).map((name) => `${top}/${name}`));
  return ofConditions.filter((folder) => isDenied(`${folder}/.`, CHANGE));
}

export function unreadableRuns(home: Home): string[] {
  return allRuns(home)
    .map((run) => home.runDir(run))
    .filter((runDir) => isDenied(`${runDir}/run.json`, constants.R_OK));
}
