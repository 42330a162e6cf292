// Tells other tools' logs by their names, and walks folders for them. It loads none of the readers.

import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "../system/files";
import { readPart } from "./files";

export type LogKind = "tensorboard" | "wandb" | "inspect" | "mlflow folder" | "mlflow database";

/** Any JSON file or database may be one: its content has to tell. */
export function kindOfFile(name: string): LogKind | undefined {
  if (name.startsWith(".")) return undefined;
  if (name.includes("tfevents"))
    return /\.(profile-empty|sagemaker-uploaded|gz|zip)$/.test(name) ? undefined : "tensorboard";
  if (name.endsWith(".wandb")) return "wandb";
  if (name.endsWith(".eval") || name.endsWith(".json")) return "inspect";
  return /\.(db|sqlite3?)$/.test(name) ? "mlflow database" : undefined;
}

export interface LogSighting {
  kind: LogKind;
  path: string;
}

/** Undefined for a link that is broken, or leads back up. */
export function followLink(link: string): { path: string; isFolder: boolean } | undefined {
  try {
    const path = realpathSync(link);
    const stats = statSync(path);
    const leadsUp = isInside(path, link);
    return stats.isFile() || (stats.isDirectory() && !leadsUp) ? { path, isFolder: stats.isDirectory() } : undefined;
  } catch {
    return undefined;
  }
}

const startOf = (path: string): string => readPart(path, 0, 2000).toString("latin1");
export const isDatabase = (path: string): boolean => startOf(path).startsWith("SQLite format 3");

/** Throws if the file cannot be read. */
export function isWhatItSeems({ kind, path }: LogSighting): boolean {
  if (kind === "mlflow folder") return true;
  const start = startOf(path);
  if (kind === "mlflow database") return basename(path) === "mlflow.db" || isDatabase(path);
  return !path.endsWith(".json") || (/"eval":\s*\{/.test(start) && /"(task_id|run_id|eval_id|task)":/.test(start));
}

export interface WalkOptions {
  /** The real path of a link that is to be followed, and whether it is a folder. */
  follow?(path: string): { path: string; isFolder: boolean } | undefined;
  skip?(folder: string): boolean;
  onError?(folder: string, error: unknown): void;
  /** It ends once it has seen this many names. */
  most?: number;
}

const NO_LOGS_INSIDE = /^\.|^(node_modules|__pycache__|site-packages)$/;
const MLFLOW_ID = /^[0-9a-f]{32}$/;

/** The logs among a folder's entries. Undefined if more may lie deeper. */
function wholeFolder(folder: string, has: (name: string) => boolean): LogSighting[] | undefined {
  if (has("pyvenv.cfg") || has("conda-meta")) return [];
  const isNamed = MLFLOW_ID.test(basename(folder));
  if (has("meta.yaml") && basename(dirname(folder)) === "models") return [];
  if (isNamed ? has("meta.yaml") || (has("metrics") && has("params")) : has("meta.yaml") && has("metrics"))
    return [{ kind: "mlflow folder", path: folder }];
  // The artifacts of a run that is in a database.
  return isNamed && has("artifacts") ? [] : undefined;
}

/** Gives what each folder holds, the shallow ones first. It does not look inside a run, where logs are artifacts. */
export function* walkForLogs(
  root: string,
  { follow, skip, onError, most }: WalkOptions = {},
): Generator<LogSighting[]> {
  const folders = new Set([root]);
  let seen = 0;
  for (const folder of folders) {
    let entries: Dirent[];
    try {
      entries = skip?.(folder) ? [] : readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      onError?.(folder, error);
      continue;
    }
    const whole = wholeFolder(folder, (name) => entries.some((entry) => entry.name === name));
    const isRun = entries.some(({ name }) => kindOfFile(name) === "wandb");
    const found = whole ?? [];
    for (const entry of whole ? [] : entries) {
      const own = { path: join(folder, entry.name), isFolder: entry.isDirectory() };
      const target = entry.isFile() || own.isFolder ? own : follow?.(own.path);
      const kind = target && !target.isFolder && kindOfFile(entry.name);
      if (kind) found.push({ kind, path: own.path });
      else if (target?.isFolder && !isRun && !NO_LOGS_INSIDE.test(entry.name)) folders.add(target.path);
    }
    yield found;
    seen += entries.length;
    if (most !== undefined && seen >= most) return;
  }
}
