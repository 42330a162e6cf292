// Finds the logs that have been written since a run started, by whomever.

import { type Stats, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { followLink, isWhatItSeems, type LogSighting, walkForLogs } from "../../../loggers/kinds";
import { isInside, realPath } from "../../../system/files";
import type { CapturedRun } from "../capture";

/** A folder that has not changed is taken for data if its own size is above this, which is some 2,000 names. */
const LARGE_FOLDER_BYTES = 65_536;
/** Of a folder's subfolders that have not changed. */
const MOST_SUBFOLDERS = 100;
const MOST_NAMED = 20;

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export class NewLogs {
  readonly cwd: string;
  /** The folders that no other run writes to. */
  private readonly own: string[];
  private readonly home: string;

  constructor(private readonly run: CapturedRun) {
    this.cwd = realPath(run.cwd);
    this.home = realPath(run.home.root);
    this.own = [join(run.runDir, "workspace"), join(run.runDir, "artifacts"), run.checkpointDir].map(realPath);
  }

  isInOwnFolder(path: string): boolean {
    return this.own.some((folder) => isInside(folder, path));
  }

  /** From the working folder, if it lies there. */
  shown(path: string): string {
    return isInside(this.cwd, path) ? relative(this.cwd, path) || "." : path;
  }

  /** In the run's own folders, its working folder and `others`. It gives up on each after `most` names. */
  find(others: string[], most: number, isKnown: (path: string) => boolean = () => false): LogSighting[] {
    const named = others
      .values()
      .filter((path) => statOf(path)?.isDirectory())
      .take(MOST_NAMED)
      .map(realPath);
    const roots = new Set([...this.own, this.cwd, ...named.filter((path) => !isInside(path, this.cwd))]);
    const unchanged = new Map<string, number>();
    const skip = (folder: string): boolean => {
      const stats = statOf(folder);
      if (!stats?.isDirectory() || folder === this.home) return true;
      if (stats.mtimeMs >= this.run.startedAt) return false;
      const siblings = (unchanged.get(dirname(folder)) ?? 0) + 1;
      unchanged.set(dirname(folder), siblings);
      return stats.size > LARGE_FOLDER_BYTES || (siblings > MOST_SUBFOLDERS && !roots.has(folder));
    };
    const found = [...roots].flatMap((root) => {
      const isOthers = (folder: string): boolean => folder !== root && roots.has(folder);
      return [...walkForLogs(root, { follow: followLink, most, skip: (path) => isOthers(path) || skip(path) })].flat();
    });
    return found.filter((sighting) => !isKnown(sighting.path) && this.isNew(sighting));
  }

  isNew(sighting: LogSighting): boolean {
    const { path } = sighting;
    if ((statOf(path)?.mtimeMs ?? 0) < this.run.startedAt || this.run.isSource(relative(this.cwd, path))) return false;
    try {
      return isWhatItSeems(sighting);
    } catch {
      return false;
    }
  }
}
