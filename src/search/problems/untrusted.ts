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
  readSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { join, relative } from "node:path";
import prettyBytes from "pretty-bytes";
import { errno, TrialbookError } from "../../system/errors";
import { ifPresent, isInside, removeAll } from "../../system/files";
import { ENSEMBLE_INPUT, RESERVED_NAMES, RESULT_FILE } from "./contract";
import type { Problem } from "./problem";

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

/** Up to `bytes` from one end of a regular file; empty if there is none. */
export function excerpt(path: string, end: "start" | "end", bytes: number): string {
  const fd = openPlainFile(path);
  if (fd === undefined) return "";
  try {
    const buffer = Buffer.allocUnsafe(bytes);
    const from = end === "start" ? 0 : Math.max(0, fstatSync(fd).size - bytes);
    return buffer.toString("utf8", 0, readSync(fd, buffer, 0, bytes, from));
  } finally {
    closeSync(fd);
  }
}

/** Copies a regular file over whatever is at `to`. False, with `to` removed, if `from` is not one. */
export function copyPlainFile(from: string, to: string): boolean {
  removeAll(to);
  if (!isPlainFile(from)) return false;
  copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  return true;
}

/** Makes `dir` an empty, real folder. Where it lies under `untrusted`, a link or file on the way is replaced. */
export function makeEmptyFolder(dir: string, untrusted: string): void {
  let here = untrusted;
  for (const part of isInside(untrusted, dir) ? relative(untrusted, dir).split("/") : []) {
    here = join(here, part);
    if (!lstatSync(here, { throwIfNoEntry: false })?.isDirectory()) removeAll(here);
  }
  removeAll(dir);
  mkdirSync(dir, { recursive: true });
}

const MAX_DEPTH = 100;
const MAX_PATH_BYTES = 3000;
/** More than this of what nobody declared is scratch, and is not kept. */
const MAX_UNDECLARED_BYTES = 1_000_000;
const BYTES_PER_ENTRY = 4096;

/**
 * Visits `path`, and then what is under it. Names stay bytes, as one that is not UTF-8 would be missed as text.
 * False if it gave up, at folders that are nested too deep.
 */
function walk(path: Buffer, visit: (path: Buffer, stats: Stats) => void, depth = 0): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats) visit(path, stats);
  if (!stats?.isDirectory()) return true;
  if (depth > MAX_DEPTH || path.length > MAX_PATH_BYTES) return false;
  return readdirSync(path, "buffer").every((name) =>
    walk(Buffer.concat([path, Buffer.from("/"), name]), visit, depth + 1),
  );
}

/**
 * Undoes a `chmod` by which a candidate would keep us from reading or removing what it left. Call once it has ended.
 * Says what is wrong, if there is no getting through it all.
 */
export function restoreAccess(dir: string): string | undefined {
  const isWhole = walk(Buffer.from(dir), (path, stats) => {
    const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
    if ((stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
  });
  return isWhole ? undefined : `nested folders deeper than the limit of ${MAX_DEPTH}`;
}

/** As `restoreAccess`, and removes all but the `declared` files and ours, unless it is little. */
export function tidyUp(dir: string, declared: string[]): string | undefined {
  const flaw = restoreAccess(dir);
  const kept = [...declared, ...RESERVED_NAMES, RESULT_FILE];
  const isKept = (name: string): boolean =>
    (kept.includes(name) || ENSEMBLE_INPUT.test(name)) && !(flaw && lstatSync(join(dir, name)).isDirectory());
  const others = (ifPresent(() => readdirSync(dir)) ?? [])
    .filter((name) => !isKept(name))
    .map((name) => join(dir, name));
  let bytes = 0;
  for (const path of flaw ? [] : others) {
    walk(Buffer.from(path), (_, { size }) => {
      bytes += Math.max(size, BYTES_PER_ENTRY);
    });
  }
  if (flaw || bytes > MAX_UNDECLARED_BYTES) others.forEach(removeAll);
  return flaw;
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
    removeAll(join(dir, name));
    symlinkSync(target, join(dir, name));
  }
}
