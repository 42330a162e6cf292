// A tree as it stood at one moment: its files, and a manifest by which a change to them is noticed.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { TrialbookError } from "../../system/errors";
import { ifPresent, readRecord, writeAtomic } from "../../system/files";
import { inTurns } from "../../system/wait";
import { isExecutable } from "../gather";
import { ignoredByFiles, type PathTest } from "./ignores";
import { type TextFile, textOfBytes } from "./patch";
import type { Surveyed } from "./survey";

export type TreeEntry =
  | { kind: "file"; size: number; crc32: number; executable: boolean; mtime: number; ignored?: true }
  | { kind: "folder" }
  | { kind: "symlink"; target: string }
  /** `origin` starts at the place where the tree stood. */
  | { kind: "linked"; origin: string };

const MANIFEST = "manifest.json";

/** `root` is where the tree stands. A file's time is kept, since build tools go by it. */
export async function freezeTree(dir: string, root: string, found: Surveyed): Promise<void> {
  const entries: [string, TreeEntry][] = found.folders.map((path) => [path, { kind: "folder" }]);
  for (const path of ["", ...found.folders]) mkdirSync(join(dir, "files", path), { recursive: true });
  await inTurns(found.files, ([path, { origin, stats, ignored }]) => {
    const bytes = readFileSync(origin);
    writeFileSync(join(dir, "files", path), bytes, { mode: stats.mode & 0o444 });
    const facts = { size: bytes.length, crc32: Bun.hash.crc32(bytes), mtime: stats.mtimeMs / 1000 };
    entries.push([path, { kind: "file", ...facts, executable: isExecutable(stats.mode), ...(ignored && { ignored }) }]);
  });
  for (const [path, target] of found.symlinks) entries.push([path, { kind: "symlink", target }]);
  for (const [path, origin] of found.linked) entries.push([path, { kind: "linked", origin: relative(root, origin) }]);
  writeAtomic(join(dir, MANIFEST), JSON.stringify({ entries }));
}

export class FrozenTree {
  /** By path. A folder comes before what is in it. */
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** Whether a new file of that path would be ignored. */
  readonly ignores: PathTest;

  constructor(private readonly dir: string) {
    const manifest = readRecord(join(dir, MANIFEST));
    if (!Array.isArray(manifest?.entries)) throw this.damaged("is gone");
    this.entries = new Map(manifest.entries as [string, TreeEntry][]);
    this.ignores = ignoredByFiles(join(dir, "files"));
  }

  private damaged(flaw: string): TrialbookError {
    const hint = "Restore it from a copy, or start a new search.";
    return new TrialbookError("damaged", `the frozen tree in ${this.dir} ${flaw}`, hint);
  }

  /** Undefined unless the tree holds a file there. */
  bytes(path: string): Buffer | undefined {
    const entry = this.entries.get(path);
    if (entry?.kind !== "file") return undefined;
    const bytes = ifPresent(() => readFileSync(join(this.dir, "files", path)));
    if (bytes && Bun.hash.crc32(bytes) === entry.crc32) return bytes;
    throw this.damaged(`has changed, at ${path}`);
  }

  /** Undefined unless the tree holds a text file there. */
  text(path: string): TextFile | undefined {
    const [entry, bytes] = [this.entries.get(path), this.bytes(path)];
    const text = bytes && textOfBytes(bytes);
    return entry?.kind === "file" && text !== undefined ? { text, executable: entry.executable } : undefined;
  }
}
