// The files that freeing a folder would destroy, since the home has them nowhere else.
import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ifPresent } from "../../system/files";
import { hashFile } from "../../system/hash";
import type { Home } from "../home";
import { sourceDir } from "../sources";
import { recordIfSound } from "./remove";

export interface SizedFile {
  path: string;
  bytes: number;
}

export interface OnlyCopies {
  count: number;
  /** Up to ten, the largest first. */
  largest: SizedFile[];
}

const MOST_NAMED = 10;

/** A copy that is newer than the file is taken on its size, so that large artifacts are not read. */
function isCopyOf(file: SizedFile, other: string): boolean {
  const stats = ifPresent(() => statSync(other));
  if (stats?.size !== file.bytes) return false;
  return stats.mtimeMs > statSync(file.path).mtimeMs || hashFile(other) === hashFile(file.path);
}

/** Those of a workspace's or a checkpoint's files that are no artifact, no frozen source and no cache of Python's. */
export function onlyCopiesAmong(home: Home, folder: string, files: SizedFile[]): SizedFile[] {
  const source = basename(folder) === "workspace" ? recordIfSound(dirname(folder))?.source : undefined;
  const copies = source ? [join(folder, "../artifacts"), join(sourceDir(home, source), "files")] : [];
  return files.filter((file) => {
    const name = relative(folder, file.path).replace(/^last-checkpoint\//, "checkpoint/");
    return !name.includes("__pycache__/") && !copies.some((other) => isCopyOf(file, join(other, name)));
  });
}

export function addOnlyCopies({ count, largest }: OnlyCopies, files: SizedFile[]): OnlyCopies {
  const sorted = [...largest, ...files].sort((a, b) => b.bytes - a.bytes);
  return { count: count + files.length, largest: sorted.slice(0, MOST_NAMED) };
}
