// The files that freeing a folder would destroy, since the home has them nowhere else.
import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ifPresent } from "../../system/files";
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

/** Those of a workspace's or a checkpoint's files that are no artifact, no frozen source and no cache of Python's. */
export function onlyCopiesAmong(home: Home, folder: string, files: SizedFile[]): SizedFile[] {
  const source = basename(folder) === "workspace" ? recordIfSound(dirname(folder))?.source : undefined;
  const copies = source ? [join(folder, "../artifacts"), join(sourceDir(home, source), "files")] : [];
  return files.filter(({ path, bytes }) => {
    const name = relative(folder, path).replace(/^last-checkpoint\//, "checkpoint/");
    const isCopy = (other: string): boolean => ifPresent(() => statSync(join(other, name)))?.size === bytes;
    return !name.includes("__pycache__/") && !copies.some(isCopy);
  });
}

export function addOnlyCopies({ count, largest }: OnlyCopies, files: SizedFile[]): OnlyCopies {
  const sorted = [...largest, ...files].sort((a, b) => b.bytes - a.bytes);
  return { count: count + files.length, largest: sorted.slice(0, MOST_NAMED) };
}
