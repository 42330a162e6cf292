// Frozen sources: each version of an experiment's code, kept once in the home under its content hash.
import { chmodSync, constants, copyFileSync, existsSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TrialbookError } from "../system/errors";
import { ifPresent, listFolder, makeFolder, publishFolder, readRecord, writeRecord } from "../system/files";
import type { JsonObject } from "../system/formats/json";
import { hashFile, hashJson } from "../system/hash";
import type { Home } from "./home";

/** Exactly what a source's identity is the hash of. This shape never changes: absent keys add nothing. */
export interface SourceManifest {
  files: Record<string, { sha256: string; executable: boolean }>;
  /** Each input file's SHA-256, by its path in the project. */
  inputs?: Record<string, string>;
  links?: Record<string, string>;
  args?: "flags" | "hydra";
  seed_flag?: string;
  capture?: JsonObject;
  /** For `exec` in a repository. `folder` is where the command ran, from the top. */
  git?: { revision: string; folder: string };
}

const PREFIX = "content:sha256:";

export function sourceId(manifest: SourceManifest): string {
  return PREFIX + hashJson(manifest);
}

export function sourceDir(home: Home, source: string): string {
  return join(home.sources, source.slice(PREFIX.length));
}

export function storedSources(home: Home): string[] {
  return listFolder(home.sources).map((name) => PREFIX + name);
}

export interface Origin {
  /** Where the file is now, or its content. */
  from: string | Buffer;
  mode: number;
  /** Set if it may hold a key. */
  isPrivate: boolean;
}

function placeIn(folder: string, path: string): string {
  const copy = join(folder, path);
  if (path.includes("/")) makeFolder(dirname(copy));
  return copy;
}

/** Never more readable than the original. */
function storedMode({ mode, isPrivate }: Origin): number {
  return (mode & 0o100 ? 0o700 | (mode & 0o055) : 0o600 | (mode & 0o044)) & (isPrivate ? 0o700 : 0o777);
}

/** The files of a source that were found to be private at a launch. */
export function privatePaths(dir: string): string[] {
  const paths = readRecord(join(dir, "private.json"))?.paths;
  return Array.isArray(paths) ? paths.map(String) : [];
}

/** Also for a source that was stored while its files were more open. Another user's stays as it is. */
function markPrivate(dir: string, origins: ReadonlyMap<string, Origin>): void {
  const found = [...origins].filter(([, { isPrivate }]) => isPrivate);
  const known = found.length > 0 ? privatePaths(dir) : [];
  const added = found.filter(([path]) => !known.includes(path));
  if (added.length === 0 || statSync(dir).uid !== process.getuid?.()) return;
  for (const [path, origin] of added) chmodSync(join(dir, "files", path), storedMode(origin));
  writeRecord(join(dir, "private.json"), { paths: [...known, ...added.map(([path]) => path)] });
}

function storeFile(dir: string, path: string, origin: Origin, manifest: SourceManifest): void {
  const copy = placeIn(join(dir, "files"), path);
  if (typeof origin.from === "string") copyFileSync(origin.from, copy, constants.COPYFILE_FICLONE);
  else writeFileSync(copy, origin.from, { mode: storedMode(origin) });
  chmodSync(copy, storedMode(origin));
  if (hashFile(copy) === manifest.files[path]?.sha256) return;
  rmSync(copy);
  throw new TrialbookError("conflict", `${path} changed while it was being frozen`, "Run the command again.");
}

/** The private files that a source came without, from an export. */
export function withheldPaths(dir: string): string[] {
  return privatePaths(dir).filter((path) => !existsSync(join(dir, "files", path)));
}

/** `origins` has each of the manifest's files. Stores only what is not there already. */
export function storeSource(home: Home, manifest: SourceManifest, origins: ReadonlyMap<string, Origin>): void {
  const dir = sourceDir(home, sourceId(manifest));
  if (existsSync(dir)) {
    ifPresent(() => {
      const lacking = new Set(withheldPaths(dir));
      for (const [path, origin] of origins) if (lacking.has(path)) storeFile(dir, path, origin, manifest);
      markPrivate(dir, origins);
    });
    return;
  }
  publishFolder(dir, (folder) => {
    makeFolder(join(folder, "files"));
    for (const [path, origin] of origins) storeFile(folder, path, origin, manifest);
    markPrivate(folder, origins);
    writeRecord(join(folder, "manifest.json"), manifest);
  });
}

const removalMark = (dir: string): string => join(dirname(dir), `.${basename(dir)}.removing`);
/** An older mark was left by a command that died. */
const REMOVAL_MS = 10_000;

function isBeingRemoved(dir: string): boolean {
  return Date.now() - (statSync(removalMark(dir), { throwIfNoEntry: false })?.mtimeMs ?? 0) < REMOVAL_MS;
}

/**
 * Calls `remove` unless `isNeeded`, and tells whether it did. A launch publishes its batch and then looks for the mark;
 * this sets the mark and then looks for batches. So at least one of the two sees the other.
 */
export function removeSourceUnless(dir: string, isNeeded: () => boolean, remove: () => void): boolean {
  if (isBeingRemoved(dir)) return false;
  writeFileSync(removalMark(dir), "");
  try {
    if (isNeeded()) return false;
    remove();
    return true;
  } finally {
    rmSync(removalMark(dir), { force: true });
  }
}

/** For a launch whose batch is published: afterwards the source is either gone, or there to stay. */
export async function awaitRemoval(home: Home, source: string): Promise<void> {
  while (isBeingRemoved(sourceDir(home, source))) await Bun.sleep(10);
}

export function readManifest(home: Home, source: string): SourceManifest | undefined {
  if (!/^content:sha256:[0-9a-f]{64}$/.test(source)) return undefined;
  return readRecord(join(sourceDir(home, source), "manifest.json")) as SourceManifest | undefined;
}

export interface Checkout {
  source: string;
  manifest: SourceManifest;
  /** Symbolic links to make: the target, by path in the workspace. */
  links: ReadonlyMap<string, string>;
}

/** Copies, never hard links: a workload may write to its files. */
export function fillWorkspace(home: Home, { source, manifest, links }: Checkout, workspace: string): void {
  const files = join(sourceDir(home, source), "files");
  for (const path of Object.keys(manifest.files))
    copyFileSync(join(files, path), placeIn(workspace, path), constants.COPYFILE_FICLONE);
  for (const [path, target] of links) symlinkSync(target, placeIn(workspace, path));
}
