// The files that a candidate was scored with, and that are otherwise where it is taken to.
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesAt, readStatus } from "../../source/git";
import type { Env } from "../../system/places";
import { ifReachable } from "../sandbox/links";
import type { SearchTree } from "./tree";

/** The frozen files that git does not ignore, of those that `counts` takes. */
function scoredFiles({ frozen }: SearchTree, counts: (path: string) => boolean): string[] {
  return [...frozen.entries]
    .filter(([path, entry]) => entry.kind === "file" && !entry.ignored && counts(path))
    .map(([path]) => path)
    .sort();
}

function isAsFrozen(tree: SearchTree, path: string): boolean {
  const entry = tree.frozen.entries.get(path);
  const place = join(tree.checkout, tree.outward(path));
  const stats = ifReachable(() => statSync(place));
  if (entry?.kind !== "file" || !stats?.isFile() || stats.size !== entry.size) return false;
  const bytes = ifReachable(() => readFileSync(place));
  return bytes !== undefined && Bun.hash.crc32(bytes) === entry.crc32;
}

/** Those that have changed or gone since the freeze. `counts` gets a path of the tree; these are the repository's. */
export function changedSince(tree: SearchTree, counts: (path: string) => boolean): string[] {
  return scoredFiles(tree, counts)
    .filter((path) => !isAsFrozen(tree, path))
    .map((path) => tree.outward(path));
}

function blobId(bytes: Buffer, like: string): string {
  return new Bun.CryptoHasher(like.length > 40 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");
}

/** Those that the commit at HEAD lacks or has otherwise, in the same form. */
export async function unlikeHead(tree: SearchTree, counts: (path: string) => boolean, env: Env): Promise<string[]> {
  const blobs = await entriesAt("HEAD", tree.checkout, env);
  const uncommitted = new Set((await readStatus(tree.checkout, env)).changes.map(({ path }) => path));
  // Git's word covers what it stores in another form: line ends, filters, links and submodules.
  const isCommitted = (path: string): boolean =>
    blobs.has(path) ? !uncommitted.has(path) : path !== "." && isCommitted(dirname(path));
  function isHeld(path: string): boolean {
    if (isCommitted(tree.outward(path)) && isAsFrozen(tree, path)) return true;
    const id = blobs.get(tree.outward(path))?.id;
    return id !== undefined && id === blobId(tree.frozen.bytes(path) as Buffer, id);
  }
  return scoredFiles(tree, counts)
    .filter((path) => !isHeld(path))
    .map((path) => tree.outward(path));
}
