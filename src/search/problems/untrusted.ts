// Files in a folder that a candidate could write to. No link is followed, and no pipe is waited on.
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join, relative } from "node:path";
import prettyBytes from "pretty-bytes";
import { errno, TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Problem } from "./problem";

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

export function isPlainFile(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** A descriptor of the regular file at `path`; undefined if there is none, or a link is there. The caller closes it. */
export function openPlainFile(path: string): number | undefined {
  try {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (fstatSync(fd).isFile()) return fd;
    closeSync(fd);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "ELOOP", "ENXIO", "EACCES"].includes(errno(error) ?? "")) throw error;
  }
  return undefined;
}

/** The text of a regular file, or undefined. Throws `too_large` beyond the limit. */
export function readPlainFile(path: string, maxBytes: number): string | undefined {
  const fd = openPlainFile(path);
  if (fd === undefined) return undefined;
  try {
    if (fstatSync(fd).size <= maxBytes) return new TextDecoder().decode(readFileSync(fd));
    throw new TrialbookError("too_large", `${path} is over the limit of ${prettyBytes(maxBytes, { binary: true })}`);
  } finally {
    closeSync(fd);
  }
}

/** Copies a regular file over whatever is at `to`. False, with `to` removed, if `from` is not one. */
export function copyPlainFile(from: string, to: string): boolean {
  remove(to);
  if (!isPlainFile(from)) return false;
  copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  return true;
}

/** Makes `dir` an empty, real folder. Where it lies under `untrusted`, a link or file on the way is replaced. */
export function makeEmptyFolder(dir: string, untrusted: string): void {
  let here = untrusted;
  for (const part of isInside(untrusted, dir) ? relative(untrusted, dir).split("/") : []) {
    here = join(here, part);
    if (!lstatSync(here, { throwIfNoEntry: false })?.isDirectory()) remove(here);
  }
  remove(dir);
  mkdirSync(dir, { recursive: true });
}

/** Visits `path`, and then what is under it. Names stay bytes, as one that is not UTF-8 would be missed as text. */
function walk(path: Buffer, visit: (path: Buffer, stats: Stats) => void): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats) visit(path, stats);
  if (!stats?.isDirectory()) return;
  for (const name of readdirSync(path, "buffer")) walk(Buffer.concat([path, Buffer.from("/"), name]), visit);
}

/** Undoes a `chmod` by which a candidate would keep us from reading or removing what it left. Call once it has ended. */
export function restoreAccess(dir: string): void {
  walk(Buffer.from(dir), (path, stats) => {
    const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
    if ((stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
  });
}

/** Leaves only files and folders under `dir`. */
export function removeLinks(dir: string): void {
  walk(Buffer.from(dir), (path, stats) => {
    if (!stats.isDirectory() && !stats.isFile()) unlinkSync(path);
  });
}

/** Puts the `problem` and `data` links in a candidate's or an evaluation's folder. */
export function linkFlaw(dir: string, problem: Problem): void {
  for (const [name, target] of Object.entries({ problem: problem.dir, data: problem.dataDir })) {
    remove(join(dir, name));
    symlinkSync(target, join(dir, name));
  }
}
