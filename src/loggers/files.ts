// Reading other tools' files, and keeping some as artifacts.

import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import prettyBytes from "pretty-bytes";
import type { ArtifactEvent } from "../runs/events/vocabulary";
import { placeArtifact } from "../runs/run/artifacts";
import { errno, messageOf } from "../system/errors";
import { ifPresent, writeAtomic } from "../system/files";
import { sha256 } from "../system/hash";
import type { Losses } from "./log";

/** Of one record, one file of a store, or one member of an archive. */
export const MAX_RECORD_BYTES = 256_000_000;

export function checkSize(what: string, bytes: number, limit = MAX_RECORD_BYTES): void {
  if (bytes > limit) throw new Error(`${what} of ${prettyBytes(bytes)} is over the limit of ${prettyBytes(limit)}`);
}

export function readText(path: string, limit?: number): string {
  checkSize("a file", statSync(path).size, limit);
  return readFileSync(path, "utf8");
}

/** Fewer bytes if the file ends sooner. */
export function readPart(path: string, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  const fd = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}

/** The paths from `folder` of the regular files under it, in order. Links are not followed. */
export function filesUnder(folder: string, onOther?: () => void): string[] {
  return (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .flatMap((entry) => {
      if (entry.isDirectory())
        return filesUnder(join(folder, entry.name), onOther).map((path) => `${entry.name}/${path}`);
      if (!entry.isFile()) onOther?.();
      return entry.isFile() ? [entry.name] : [];
    })
    .sort();
}

/** Each file's path and size, for a stamp. */
export function sizesOf(folder: string, paths: string[]): [string, number][] {
  return paths.map((path) => [path, statSync(join(folder, path)).size]);
}

const LONGEST_PART = 200;
const MOST_PARTS = 15;

/** A path that stays under its folder. A name that had to be changed gains a hash, so that two never become one. */
function pathFor(name: string): string {
  const parts = name.split("/");
  const isSafe = (part: string): boolean =>
    !/^\.{0,2}$|[\p{Cc}\p{Cs}\\]/u.test(part) && Buffer.byteLength(part) <= LONGEST_PART;
  if (parts.length <= MOST_PARTS && parts.every(isSafe)) return name;
  const plain = (text: string): string => text.replace(/[^\w-]+/g, "_").slice(-60);
  const extension = extname(name);
  return `${plain(name.slice(0, name.length - extension.length))}-${sha256(name).slice(0, 8)}.${plain(extension.slice(1))}`;
}

/** Puts an artifact in the run's folder. One that cannot be read or named is a problem; a full disk is thrown. */
export function keepFile(
  runDir: string,
  name: string,
  content: Uint8Array | string,
  losses: Losses,
): ArtifactEvent | undefined {
  const path = `artifacts/${pathFor(name)}`;
  const target = join(runDir, path);
  try {
    mkdirSync(dirname(target), { recursive: true });
    if (typeof content === "string") placeArtifact(content, target, false);
    else writeAtomic(target, content, { sync: false });
    return { type: "artifact", name, path, bytes: statSync(target).size };
  } catch (error) {
    if (errno(error) === "ENOSPC" || errno(error) === "EDQUOT") throw error;
    losses.problem(typeof content === "string" ? content : name, `the artifact was not kept: ${messageOf(error)}`);
    return undefined;
  }
}
