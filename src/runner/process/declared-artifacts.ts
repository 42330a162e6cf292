// Brings the files and folders that a workload declares into the run's artifacts/ folder.
import { existsSync, type Stats, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { ArtifactEvent } from "../../runs/events/vocabulary";
import { artifactFile, filesOfFolder, fileWithin, placeArtifact } from "../../runs/run/artifacts";
import { errno, messageOf } from "../../system/errors";
import { isFolder, isInside, realPath } from "../../system/files";
import { type Placement, placementOf, type RunFolders } from "./run-folders";

interface Stored {
  origin: string;
  stamp: string;
  /** Whether a later change to the origin is this run's doing. In a shared folder it may be another run's. */
  follows: boolean;
}

const stampOf = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

export class DeclaredArtifacts {
  /** Set if a declared file exists and could not be stored. */
  incomplete = false;
  private readonly declared = new Map<string, Placement & { event: ArtifactEvent }>();
  /** By path from the run's folder. */
  private readonly stored = new Map<string, Stored>();
  private readonly startedAt = Date.now();

  constructor(
    private readonly folders: RunFolders,
    private readonly warn: (message: string) => void,
  ) {}

  /** The events to record, one a file, with paths from the run's folder. Undefined, with a warning, if refused. */
  declare(event: ArtifactEvent): ArtifactEvent[] | undefined {
    const placement = this.locate(event.path);
    if (!placement) {
      this.warn(`artifact ${event.path} has no effect: it is outside the run; "$TRIALBOOK" emit artifact copies it in`);
      return undefined;
    }
    this.declared.set(placement.origin, { ...placement, event });
    const events = this.filesOf(placement, event).flatMap((file) => this.store(file, file.event) ?? []);
    // A file may be declared before it is written.
    return events.length > 0 || isFolder(placement.origin) ? events : [{ ...event, path: placement.path }];
  }

  /** Stores what was written or changed after it was declared, and what `globs` match. Returns the events for those. */
  finish(globs: readonly string[] = []): ArtifactEvent[] {
    for (const glob of globs) this.declareMatches(glob);
    this.incomplete = false;
    return [...this.declared.values()].flatMap(({ event, ...placement }) => {
      const files = this.filesOf(placement, event);
      if (isFolder(placement.origin) && files.length === 0 && !this.incomplete)
        this.warnOf(placement, "it is a folder with no files");
      return files.flatMap((file) => {
        const known = this.stored.get(this.pathFor(file));
        if (known && (!known.follows || !existsSync(file.origin) || known.stamp === stampOf(statSync(file.origin))))
          return [];
        const stored = this.store(file, file.event);
        if (stored || artifactFile(this.folders.runDir, file.path)) return stored ?? [];
        if (!existsSync(file.origin)) this.warnOf(file, "the run's folder has no such file");
        else if (!this.ownFile(file.origin))
          this.warnOf(file, 'it links to a file outside the run; "$TRIALBOOK" emit artifact copies that in');
        return [];
      });
    });
  }

  private warnOf({ origin }: Placement, cause: string): void {
    this.warn(`artifact ${relative(this.folders.cwd, origin)} was declared, but ${cause}`);
  }

  private declareMatches(glob: string): void {
    const { cwd } = this.folders;
    const matches = existsSync(cwd) ? [...new Bun.Glob(glob).scanSync({ cwd, onlyFiles: false })].sort() : [];
    if (matches.length === 0) this.warn(`no file matches ${glob}, which workload.yaml lists under artifacts`);
    for (const name of matches) {
      const placement = placementOf(this.folders, name);
      if (placement)
        this.declared.getOrInsert(placement.origin, { ...placement, event: { type: "artifact", name, path: name } });
    }
  }

  /** A path may also be from the run's folder, as ADB has it: `workspace/plot.png`, `artifacts/plot.png`. */
  private locate(declared: string): Placement | undefined {
    const { runDir, cwd, frozen } = this.folders;
    const fromRun = resolve(runDir, declared);
    const inWorkspace = frozen && isInside(cwd, fromRun) && existsSync(fromRun);
    return placementOf(this.folders, inWorkspace ? fromRun : declared);
  }

  private filesOf(placement: Placement, event: ArtifactEvent): (Placement & { event: ArtifactEvent })[] {
    const { origin, path } = placement;
    if (!isFolder(origin)) return [{ ...placement, event }];
    try {
      return filesOfFolder(origin).map((name) => ({
        origin: join(origin, name),
        path: join(path, name),
        event: { type: "artifact", name: join(event.name, name), path },
      }));
    } catch (error) {
      this.fail(path, error);
      return [];
    }
  }

  /** Its real path. Folders are followed wherever they lead, but a link to a file must stay in the run, or beside it. */
  private ownFile(origin: string): string | undefined {
    const { cwd, checkpointDir } = this.folders;
    return [dirname(origin), cwd, checkpointDir].map((folder) => fileWithin(realPath(folder), origin)).find(Boolean);
  }

  /** `a.txt` and `artifacts/a.txt` belong at one path, and neither may replace the other. */
  private pathFor({ origin, path }: Placement): string {
    const holder = this.stored.get(path)?.origin;
    const isOwnPlace = [holder, origin].includes(join(this.folders.runDir, path));
    if (!holder || holder === origin || isOwnPlace) return path;
    return this.pathFor({ origin, path: join("artifacts", "other", relative("artifacts", path)) });
  }

  private store(placement: Placement, event: ArtifactEvent): ArtifactEvent | undefined {
    const { runDir, cwd, checkpointDir, frozen } = this.folders;
    const { origin } = placement;
    const path = this.pathFor(placement);
    const file = this.ownFile(origin);
    if (!file) {
      const direct = existsSync(origin) ? undefined : artifactFile(runDir, path);
      return direct && !this.stored.has(path) ? this.note(event, path, direct, direct, true) : undefined;
    }
    const inWorkspace = frozen && isInside(realPath(cwd), file);
    const isPlaced = origin === join(runDir, path) && artifactFile(runDir, path);
    try {
      if (!isPlaced) placeArtifact(file, join(runDir, path), inWorkspace);
    } catch (error) {
      this.fail(path, error);
      return undefined;
    }
    const isPrivate = inWorkspace || [checkpointDir, runDir].some((folder) => isInside(realPath(folder), file));
    return this.note(event, path, origin, file, isPrivate);
  }

  private note(event: ArtifactEvent, path: string, origin: string, file: string, isPrivate: boolean): ArtifactEvent {
    const stats = statSync(file);
    // One that is older than the run was declared before the run wrote it anew.
    this.stored.set(path, { origin, stamp: stampOf(stats), follows: isPrivate || stats.mtimeMs < this.startedAt });
    return { ...event, path, bytes: stats.size };
  }

  private fail(path: string, error: unknown): void {
    this.incomplete = true;
    if (errno(error) === "ENOSPC") throw error;
    this.warn(`${path} could not be stored, and stays where it is: ${messageOf(error)}`);
  }
}
