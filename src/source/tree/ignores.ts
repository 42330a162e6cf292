// What a tree leaves out of version control, and what is only a cache.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import type { Env } from "../../system/places";
import { git } from "../git";

/** `path` starts at the tree's root, and a folder's ends with `/`. */
export type PathTest = (path: string) => boolean;

/** Patterns as in .gitignore. */
export function matching(patterns: readonly string[]): PathTest {
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => matcher.ignores(path);
}

/** No copy holds these: they come back by themselves, or hold history or keys. */
const DISPOSABLE =
  /(^|\/)(\.git|\.hg|__pycache__|[^/]*\.pyc|\.[^/]*_cache|\.hypothesis|\.ipynb_checkpoints|\.tox|\.nox|\.DS_Store)\/?$|(^|\/)\.env(rc|\.[^/]*)?$/;

export const isDisposable: PathTest = (path) => DISPOSABLE.test(path);

/** By the .gitignore files under `root`, of which the nearest decides. */
export function ignoredByFiles(root: string): PathTest {
  const rules = new Map<string, Ignore | undefined>();
  const read = (folder: string): Ignore | undefined => {
    const file = join(root, folder, ".gitignore");
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true });
    return existsSync(file) ? matcher.add(readFileSync(file, "utf8")) : undefined;
  };
  return (path) => {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const name = relative(folder, path) + (path.endsWith("/") ? "/" : "");
      const { ignored, unignored } = rules.getOrInsertComputed(folder, read)?.test(name) ?? {};
      if (ignored || unignored || folder === ".") return ignored === true;
    }
  };
}

/** Git knows best, since a tracked file is never ignored and a user has rules of their own. */
export async function ignoredIn(root: string, env: Env): Promise<PathTest> {
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = existsSync(join(root, ".git")) ? await git(listing, root, env) : undefined;
  if (listed === undefined) return ignoredByFiles(root);
  const paths = new Set(listed.split("\0"));
  return (path) => paths.has(path);
}
