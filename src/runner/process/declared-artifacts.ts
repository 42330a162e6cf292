// Brings the files that a workload declares into the run's artifacts/ folder.
import { existsSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { ArtifactEvent } from "../../runs/events/vocabulary";
import { artifactFile, fileWithin, placeArtifact } from "../../runs/run/artifacts";
import { errno, messageOf } from "../../system/errors";
import { isInside } from "../../system/files";

export interface RunFolders {
  runDir: string;
  cwd: string;
  checkpointDir: string;
  /** Whether `cwd` is this run's workspace. In any other folder, a later run would write through a hard link. */
  frozen: boolean;
}

interface Placement {
  /** From the run's folder. */
  path: string;
  /** The workload's own file, unless it wrote straight into artifacts/. */
  origin?: string;
}

export class DeclaredArtifacts {
  /** Declared before the file was there. */
  private readonly awaited = new Map<string, string>();

  constructor(
    private readonly folders: RunFolders,
    private readonly warn: (message: string) => void,
  ) {}

  /** The event as it is to be recorded, with a path from the run's folder. Undefined, with a warning, if refused. */
  declare(event: ArtifactEvent): ArtifactEvent | undefined {
    const placement = this.locate(event.path);
    if (!placement) {
      this.warn(`artifact ${event.path} has no effect: it is outside the run; "$TRIALBOOK" emit artifact copies it in`);
      return undefined;
    }
    const { path, origin } = placement;
    this.awaited.delete(path);
    if (origin && !this.place(origin, path)) this.awaited.set(path, origin);
    const file = artifactFile(this.folders.runDir, path);
    return { ...event, path, ...(file && { bytes: statSync(file).size }) };
  }

  /** Looks once more for the files that were declared before they were written. */
  finish(): void {
    const { runDir, cwd } = this.folders;
    for (const [path, origin] of this.awaited) {
      if (this.place(origin, path) || artifactFile(runDir, path)) continue;
      const cause = existsSync(`${origin}/.`)
        ? "it is a folder; declare each of its files"
        : "the run's folder has no such file";
      this.warn(`artifact ${relative(cwd, origin)} was declared, but ${cause}`);
    }
  }

  private locate(declared: string): Placement | undefined {
    const { runDir, cwd, checkpointDir, frozen } = this.folders;
    const fromRun = resolve(runDir, declared);
    const inWorkspace = frozen && isInside(cwd, fromRun) && fileWithin(realpathSync(cwd), fromRun);
    const origin = inWorkspace ? fromRun : resolve(cwd, declared);
    if (isInside(checkpointDir, origin)) {
      return { path: join("artifacts", "checkpoint", relative(checkpointDir, origin)), origin };
    }
    if (isInside(cwd, origin) && origin !== cwd) {
      return { path: join("artifacts", relative(cwd, origin).replace(/^artifacts\//, "")), origin };
    }
    return isInside(join(runDir, "artifacts"), origin) ? { path: relative(runDir, origin) } : undefined;
  }

  private place(origin: string, path: string): boolean {
    const { runDir, cwd, checkpointDir, frozen } = this.folders;
    const folder = isInside(checkpointDir, origin) ? checkpointDir : cwd;
    const file = existsSync(folder) && fileWithin(realpathSync(folder), origin);
    if (!file) return false;
    try {
      placeArtifact(file, join(runDir, path), frozen && folder === cwd);
    } catch (error) {
      if (errno(error) === "ENOSPC") throw error;
      this.warn(`artifact ${path} could not be stored: ${messageOf(error)}`);
    }
    return true;
  }
}
