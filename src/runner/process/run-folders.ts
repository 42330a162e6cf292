// The folders that a workload writes to, and which of them a path lies in, however it is spelled.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ULID } from "../../runs/home";
import { errno } from "../../system/errors";
import { ifPresent, isFolder, isInside, makeFolder, realPath } from "../../system/files";

export interface RunFolders {
  runDir: string;
  cwd: string;
  checkpointDir: string;
  /** Whether `cwd` is this run's workspace. In any other folder, a later run would write through a hard link. */
  frozen: boolean;
}

/** The path that a word of a command may be, also in `--logdir=runs/a`. */
export const pathInWord = (cwd: string, word: string): string => resolve(cwd, word.replace(/^[\w.+-]+=/, ""));

function linkedFoldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isSymbolicLink() && isFolder(join(folder, entry.name)) ? join(folder, entry.name) : [],
    );
  } catch {
    return [];
  }
}

export interface Placement {
  /** The workload's own file or folder. */
  origin: string;
  /** Where it belongs, from the run's folder. */
  path: string;
}

/** Undefined for a path outside the run. A script may name a folder by any link to it, or by where a link leads. */
export function placementOf({ runDir, cwd, checkpointDir }: RunFolders, declared: string): Placement | undefined {
  const origin = resolve(cwd, declared);
  const real = join(realPath(dirname(origin)), basename(origin));
  const wayFrom = (folder: string): string | undefined => {
    if (isInside(folder, origin)) return relative(folder, origin) || ".";
    return isInside(realPath(folder), real) ? relative(realPath(folder), real) || "." : undefined;
  };
  // The home may itself lie in the working folder, so its folders come first.
  for (const [folder, under] of [
    [join(runDir, "artifacts"), "artifacts"],
    [checkpointDir, "artifacts/checkpoint"],
  ] as const) {
    const way = wayFrom(folder);
    if (way) return { origin: join(folder, way), path: join(under, way) };
  }
  const link = wayFrom(cwd) ? cwd : linkedFoldersIn(cwd).find(wayFrom);
  const way = link && relative(cwd, join(link, wayFrom(link) as string));
  return way ? { origin: join(cwd, way), path: join("artifacts", way.replace(/^artifacts(\/|$)/, "")) } : undefined;
}

/** In a checkpoint that may have been made on other data than its condition's. It holds the id of the run that made it. */
const SPOILT_MARK = ".trialbook-spoilt";

/** In case the runner is killed before it can retire the checkpoint. The workload may replace the folder, so call it often. */
export function markCheckpointSpoilt({ runDir, checkpointDir }: RunFolders): void {
  const mark = join(checkpointDir, SPOILT_MARK);
  if (!existsSync(mark)) ifPresent(() => writeFileSync(mark, basename(runDir)));
}

/** Makes the folder that a run starts with: the last attempt's, unless that is spoilt. True if it holds anything. */
export function openCheckpoint(folders: RunFolders): boolean {
  const maker = ifPresent(() => readFileSync(join(folders.checkpointDir, SPOILT_MARK), "utf8"));
  if (maker !== undefined) {
    const runDir = join(dirname(folders.runDir), maker);
    if (ULID.test(maker) && existsSync(runDir)) retireCheckpoint({ ...folders, runDir }, true);
    // It goes the way of its run, which was removed.
    else rmSync(folders.checkpointDir, { recursive: true });
  }
  makeFolder(folders.checkpointDir);
  return readdirSync(folders.checkpointDir).length > 0;
}

/** A checkpoint is for later attempts until one completes or spoils it. It is then kept with that run's workspace. */
export function retireCheckpoint({ runDir, checkpointDir }: RunFolders, isSpent: boolean): void {
  try {
    rmdirSync(checkpointDir);
    return;
  } catch (error) {
    if (!isSpent || errno(error) === "ENOENT") return;
  }
  const kept = join(runDir, "workspace", "last-checkpoint");
  makeFolder(dirname(kept));
  try {
    renameSync(checkpointDir, kept);
  } catch {
    // The checkpoints are on another disk.
    cpSync(checkpointDir, kept, { recursive: true });
    rmSync(checkpointDir, { recursive: true });
  }
  rmSync(join(kept, SPOILT_MARK), { force: true });
}
