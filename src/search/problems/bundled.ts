// The problems and the Python module that ship inside the executable. Other programs can use only real files.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ifPresent, isInside, listFolder, publishFolder } from "../../system/files";
import { hashJson, sha256 } from "../../system/hash";
import { cacheDir, type Env } from "../../system/places";
import { assetPath } from "../../system/self";

export type Tree = Map<string, Uint8Array>;

/** Every file under `root` by its relative path, in order, without the caches of Python and its tools. */
export function readTree(root: string): Tree {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !/(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.DS_Store)(\/|$)/.test(path));
  // Folder by folder: a/b comes before a.b.
  const key = (path: string): string => path.replaceAll("/", "\0");
  return new Map(
    paths.sort((a, b) => (key(a) < key(b) ? -1 : 1)).map((path) => [path, readFileSync(join(root, path))]),
  );
}

export function hashTree(tree: Tree): string {
  return hashJson([...tree].map(([path, content]) => [path, sha256(content)]));
}

/** Embedded files have no mode, so a script is known by its first line. */
export function writeTree(root: string, tree: Tree): void {
  mkdirSync(root, { recursive: true });
  for (const [path, content] of tree) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: content[0] === 35 && content[1] === 33 ? 0o777 : 0o666 });
  }
}

/** A real copy, under the cache, of a folder in examples/. */
export function unpacked(env: Env, ...path: string[]): string {
  const tree = readTree(assetPath("examples", ...path));
  const folder = join(cacheDir(env), "bundled", hashTree(tree).slice(0, 16), ...path);
  if (!existsSync(folder)) publishFolder(folder, (draft) => writeTree(draft, tree));
  return folder;
}

export function isUnpacked(env: Env, realDir: string): boolean {
  const root = ifPresent(() => realpathSync(join(cacheDir(env), "bundled")));
  return root !== undefined && isInside(root, realDir);
}

export function bundledIds(): string[] {
  return listFolder(assetPath("examples", "problems")).sort();
}
