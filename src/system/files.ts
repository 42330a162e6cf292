// Whole-file writes that a reader never sees half of, and reads for which absence is an answer.

import {
  appendFileSync,
  closeSync,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { errno, messageOf, TrialbookError } from "./errors";
import { isObject, type JsonObject, parseJson, stringifySorted } from "./formats/json";
import { share } from "./sharing";

/** A hidden name beside `path` that no other process or host will pick. */
export function temporarySibling(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 100)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
}

/** With every link followed, as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}

export interface WriteOptions {
  mode?: number;
  /** False for a file that need not survive a power cut. */
  sync?: boolean;
}

/** Writes a temporary sibling, syncs it and renames it. On failure the old file is untouched. */
export function writeAtomic(path: string, data: string | Uint8Array, { mode, sync = true }: WriteOptions = {}): void {
  const temporary = temporarySibling(path);
  try {
    const fd = openSync(temporary, "wx", mode);
    try {
      writeFileSync(fd, data);
      if (sync) fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    if (mode === undefined) share(temporary);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function writeRecord(path: string, record: unknown, options?: WriteOptions): void {
  writeAtomic(path, `${stringifySorted(record)}\n`, options);
}

/** Makes it and its parents. In a folder that a group shares, they are the group's too. */
export function makeFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true });
  if (first) for (let made = path; made.length >= first.length && share(made); ) made = dirname(made);
}

/** Adds to a file that others may add to as well. */
export function appendShared(path: string, text: string): void {
  appendFileSync(path, text);
  share(path);
}

/** Fills a hidden folder and renames it to `path`. False, with nothing changed, if `path` was taken meanwhile. */
export function publishFolder(path: string, fill: (folder: string) => void): boolean {
  const temporary = temporarySibling(path);
  makeFolder(temporary);
  try {
    fill(temporary);
    renameSync(temporary, path);
    return true;
  } catch (error) {
    rmSync(temporary, { recursive: true, force: true });
    if (errno(error) === "ENOTEMPTY" && existsSync(path)) return false;
    throw error;
  }
}

const MOST_LEVELS = 40;

/** It gives up on a deep tree, over which `rmSync` takes minutes. */
function removeShallow(path: string, isFolder: boolean, level = 0): void {
  if (level > MOST_LEVELS) throw new Error(`${path} is nested too deep to remove`);
  for (const entry of isFolder ? readdirSync(path, { withFileTypes: true }) : [])
    removeShallow(join(path, entry.name), entry.isDirectory(), level + 1);
  (isFolder ? rmdirSync : unlinkSync)(path);
}

/** Removes whatever is at `path`, even folders that are locked, or nested deeper than a path may be long. */
export function removeAll(path: string): void {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats) removeShallow(path, stats.isDirectory());
  } catch (error) {
    const script = 'PATH=$PATH:/usr/bin:/bin; [ -L "$1" ] || chmod -R u+rwx -- "$1"; rm -rf -- "$1"';
    if (!Bun.spawnSync(["/bin/sh", "-c", script, "sh", path]).success) throw error;
  }
}

/** The result of `read`, or undefined if the path that it touches is not there. Other failures are thrown. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errno(error) === "ENOENT" || errno(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** What `fd` holds up to its end; undefined as soon as that is over `maxBytes`. For pipes too, which have no size. */
export function readAtMost(fd: number, maxBytes: number): string | undefined {
  const bytes = Buffer.allocUnsafe(maxBytes + 1);
  for (let size = 0; size <= maxBytes; ) {
    const count = readSync(fd, bytes, size, bytes.length - size, null);
    if (count === 0) return new TextDecoder().decode(bytes.subarray(0, size));
    size += count;
  }
  return undefined;
}

/** Links are followed. */
export function isFolder(path: string): boolean {
  return existsSync(`${path}/.`);
}

/** The names in a folder, without hidden ones; none if the folder is absent. */
export function listFolder(path: string): string[] {
  return (ifPresent(() => readdirSync(path)) ?? []).filter((name) => !name.startsWith("."));
}

function readText(path: string): string | undefined {
  try {
    return ifPresent(() => readFileSync(path, "utf8"));
  } catch (error) {
    if (errno(error) !== "EACCES") throw error;
    throw new TrialbookError("io", `cannot read ${path}: permission denied`, "Ask its owner to let you read it.");
  }
}

/** The JSON object in a file; undefined if the file is absent, and an error of ours if it holds anything else or is private. */
export function readRecord(path: string): JsonObject | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  let cause = text === "" ? "the file is empty" : "it is not a JSON object";
  try {
    const value = parseJson(text);
    if (isObject(value)) return value;
  } catch (error) {
    if (text !== "") cause = messageOf(error);
  }
  throw new TrialbookError("damaged", `cannot read ${path}: ${cause}`, "Restore the file from a copy, or remove it.");
}

/** Whether `path` is `folder` or lies under it. Compares names only: resolve links first. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}
