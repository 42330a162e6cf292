// Frozen sources: each version of an experiment's code, kept once in the home under its content hash.
import { chmodSync, constants, copyFileSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { TrialbookError } from "../system/errors";
import { makeFolder, publishFolder, readRecord, writeRecord } from "../system/files";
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

function copyInto(folder: string, path: string, origin: string | Buffer): string {
  const copy = join(folder, path);
  if (path.includes("/")) makeFolder(dirname(copy));
  if (typeof origin === "string") copyFileSync(origin, copy, constants.COPYFILE_FICLONE);
  else writeFileSync(copy, origin);
  return copy;
}

/** `origins` says where each of the manifest's files is now, or is its content. Does nothing if the source is already there. */
export function storeSource(home: Home, manifest: SourceManifest, origins: ReadonlyMap<string, string | Buffer>): void {
  const dir = sourceDir(home, sourceId(manifest));
  if (existsSync(dir)) return;
  publishFolder(dir, (folder) => {
    makeFolder(join(folder, "files"));
    for (const [path, { sha256, executable }] of Object.entries(manifest.files)) {
      const origin = origins.get(path) as string | Buffer;
      const copy = copyInto(join(folder, "files"), path, origin);
      chmodSync(copy, executable ? 0o755 : 0o644);
      if (hashFile(copy) !== sha256) {
        throw new TrialbookError("conflict", `${origin} changed while it was being frozen`, "Run the command again.");
      }
    }
    writeRecord(join(folder, "manifest.json"), manifest);
  });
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
  for (const path of Object.keys(manifest.files)) copyInto(workspace, path, join(files, path));
  for (const [path, target] of links) {
    makeFolder(dirname(join(workspace, path)));
    symlinkSync(target, join(workspace, path));
  }
}
