// Brings the files that a workload declares into the run's artifacts/ folder.
import { realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { artifactFile, fileWithin, placeArtifact } from "../runs/artifacts";
import type { ArtifactEvent } from "../runs/events";
import { errno, messageOf } from "../system/errors";
import { isInside } from "../system/files";

interface Placement {
  /** From the run's folder. */
  path: string;
  /** The workload's own file, unless it wrote straight into artifacts/. */
  origin?: string;
}

export class DeclaredArtifacts {
  /** Declared before the file was there. */
  private readonly awaited = new Map<string, string>();

  /** `ownsCwd`: the folder is this run's workspace. In any other, the next run would write through a hard link. */
  constructor(
    private readonly runDir: string,
    private readonly cwd: string,
    private readonly ownsCwd: boolean,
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
    const file = artifactFile(this.runDir, path);
    return { ...event, path, ...(file && { bytes: statSync(file).size }) };
  }

  /** Looks once more for the files that were declared before they were written. */
  finish(): void {
    for (const [path, origin] of this.awaited) {
      if (this.place(origin, path) || artifactFile(this.runDir, path)) continue;
      this.warn(`artifact ${relative(this.cwd, origin)} was declared, but the run's folder has no such file`);
    }
  }

  private locate(declared: string): Placement | undefined {
    const fromRun = resolve(this.runDir, declared);
    const inWorkspace = this.ownsCwd && isInside(this.cwd, fromRun) && fileWithin(realpathSync(this.cwd), fromRun);
    const origin = inWorkspace ? fromRun : resolve(this.cwd, declared);
    if (isInside(this.cwd, origin) && origin !== this.cwd) {
      return { path: join("artifacts", relative(this.cwd, origin).replace(/^artifacts\//, "")), origin };
    }
    return isInside(join(this.runDir, "artifacts"), origin) ? { path: relative(this.runDir, origin) } : undefined;
  }

  private place(origin: string, path: string): boolean {
    const file = fileWithin(realpathSync(this.cwd), origin);
    if (!file) return false;
    try {
      placeArtifact(file, join(this.runDir, path), this.ownsCwd);
    } catch (error) {
      if (errno(error) === "ENOSPC") throw error;
      this.warn(`artifact ${path} could not be stored: ${messageOf(error)}`);
    }
    return true;
  }
}
