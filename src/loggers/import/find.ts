// Finds the runs under the paths that a user names.

import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { messageOf, TrialbookError } from "../../system/errors";
import {
  followLink,
  isDatabase,
  isWhatItSeems,
  kindOfFile,
  type LogKind,
  type LogSighting,
  walkForLogs,
} from "../kinds";
import type { FoundLog, StoreLosses } from "../log";
import type { Pace } from "./pace";

const WHAT_IS_READ =
  "Name MLflow's mlruns folder or SQLite file, a TensorBoard or W&B folder, or Inspect's .eval or .json logs.";

/** Also takes the addresses that MLflow is given. */
function localPath(given: string, cwd: string): string {
  const local = given.startsWith("file:")
    ? percentDecode(given.replace(/^file:(\/\/)?/, ""))
    : given.replace(/^sqlite:\/\/\//, "");
  if (/^[a-z][\w+]+:\/\//.test(local))
    throw new TrialbookError("usage", `${given.split(":")[0]}:// is not a path on this machine`, WHAT_IS_READ);
  return resolve(cwd, local);
}

/** Newer versions of MLflow keep runs in mlflow.db by default, and only their artifacts in mlruns. */
function databaseBeside(path: string): string[] {
  const database = join(dirname(path), "mlflow.db");
  return basename(path) === "mlruns" && existsSync(database) ? [database] : [];
}

export class LogFinder extends DisposableStack {
  /** By path, with the folder that it was found under. */
  private readonly sightings = new Map<string, LogSighting & { base: string }>();

  constructor(
    private readonly losses: StoreLosses,
    private readonly pace: Pace,
    private readonly skipped: string,
  ) {
    super();
  }

  async find(given: string[], cwd: string): Promise<FoundLog[]> {
    const paths = given.map((text) => {
      const path = localPath(text, cwd);
      const places = [...(existsSync(path) ? [path] : []), ...databaseBeside(path)];
      if (places.length === 0) throw new TrialbookError("not_found", `there is no ${text}`, WHAT_IS_READ);
      return places.map((place) => realpathSync(place));
    });
    for (const path of paths.flat()) await this.look(path);
    return this.logs(given.length > 1);
  }

  private async look(path: string): Promise<void> {
    if (statSync(path).isDirectory()) {
      const onError = (folder: string, error: unknown): void => this.losses.problem(folder, messageOf(error));
      for (const found of walkForLogs(path, {
        follow: followLink,
        onError,
        skip: (folder) => folder === this.skipped,
      })) {
        for (const sighting of found) this.note(sighting, path);
        await this.pace.breathe();
      }
    } else if (statSync(path).isFile()) {
      const kind = isDatabase(path) ? "mlflow database" : kindOfFile(basename(path));
      if (kind) this.note({ kind, path }, dirname(path));
    }
  }

  private note(sighting: LogSighting, base: string): void {
    try {
      if (isWhatItSeems(sighting)) this.sightings.getOrInsert(sighting.path, { ...sighting, base });
    } catch (error) {
      this.losses.problem(sighting.path, messageOf(error));
    }
  }

  private async logs(areSeveral: boolean): Promise<FoundLog[]> {
    const { losses, sightings } = this;
    const byKind = Map.groupBy(sightings.values(), ({ kind }) => kind);
    const pathsOf = (kind: LogKind): string[] => (byKind.get(kind) ?? []).map(({ path }) => path).sort();
    // `import runs/*` names the runs, and their experiment is the folder above.
    const baseOf = (file: string, run: string): string => {
      const base = sightings.get(file)?.base ?? run;
      return areSeveral && base === run ? dirname(base) : base;
    };
    const readers: Record<LogKind, (paths: string[]) => Promise<FoundLog[]>> = {
      "mlflow database": (paths) => this.databaseRuns(paths),
      "mlflow folder": async (paths) => (await import("../mlflow/folder-store")).folderRuns(paths, losses),
      tensorboard: async (paths) => (await import("../tensorboard/runs")).tensorboardRuns(paths, baseOf, losses),
      wandb: async (paths) => (await import("../wandb/runs")).wandbRuns(paths, baseOf),
      inspect: async (paths) => paths.map((await import("../inspect/eval-log")).inspectRun),
    };
    const logs: FoundLog[][] = [];
    for (const kind of Object.keys(readers) as LogKind[])
      if (byKind.has(kind)) logs.push(await readers[kind](pathsOf(kind)));
    return logs.flat();
  }

  private async databaseRuns(paths: string[]): Promise<FoundLog[]> {
    const { TrackingDatabase } = await import("../mlflow/database");
    return paths.flatMap((path) => {
      try {
        return this.use(new TrackingDatabase(path)).runs(this.losses);
      } catch (error) {
        this.losses.problem(path, messageOf(error));
        return [];
      }
    });
  }
}

export function nothingToImport(given: string[]): TrialbookError {
  return new TrialbookError("not_found", `found no runs in ${given.slice(0, 3).join(", ")}`, WHAT_IS_READ);
}
