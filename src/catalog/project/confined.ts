// Paths that may not leave a folder, by `..` or by a link.
import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";

const MOST_LINKS = 40;

export interface ConfinedFile {
  /** With no link left in it below the root. */
  path: string;
  stats: Stats;
}

/** Changes whenever the file does, even if its size and modification time are put back. */
export function signatureOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** The regular file at `path` under `root`, or undefined. Links are followed while they are relative and stay inside. */
export function confinedFile(root: string, path: string, maxBytes: number): ConfinedFile | undefined {
  const shown = `${root}/${path}`;
  const refuse = (flaw: string): Error =>
    new TrialbookError("invalid", `${shown} ${flaw}`, `Use a regular file, or a relative link, inside ${root}.`);
  if (path.startsWith("/")) throw refuse("is an absolute path");
  const ahead = path.split("/");
  const behind: string[] = [];
  let stats: Stats | undefined;
  for (let links = 0, part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    stats = undefined;
    if (part === ".." && behind.pop() === undefined) throw refuse("leads out of its folder");
    if (part === ".." || part === "." || part === "") continue;
    const here = join(root, ...behind, part);
    stats = ifPresent(() => lstatSync(here));
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(here);
      if (target.startsWith("/")) throw refuse("goes through a link to an absolute path");
      if (++links > MOST_LINKS) throw refuse("goes through a loop of links");
      ahead.unshift(...target.split("/"));
    } else behind.push(part);
  }
  if (!stats?.isFile()) throw refuse("is not a regular file");
  if (stats.size <= maxBytes) return { path: join(root, ...behind), stats };
  const limit = prettyBytes(maxBytes, { binary: true });
  throw new TrialbookError("too_large", `${shown} is over the limit of ${limit}`, "Move part of it to another file.");
}

/** Whether the folder `path` exists under `root`. Throws if any part of it is a link or a file. */
export function hasRealFolder(root: string, path: string): boolean {
  let here = root;
  for (const part of path.split("/")) {
    here = join(here, part);
    const stats = lstatSync(here, { throwIfNoEntry: false });
    if (!stats) return false;
    if (stats.isDirectory()) continue;
    const kind = stats.isSymbolicLink() ? "a symbolic link" : "a file";
    throw new TrialbookError("invalid", `${here} is ${kind}, not a real folder`, "Put a real folder in its place.");
  }
  return true;
}
