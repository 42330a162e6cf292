// The code and settings in a work tree that are in neither its revision nor its diff.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../system/places";
import { isEnvironment, NEVER_FROZEN } from "../files";
import { git, readStatus, type TreeStatus } from "../git";
import { isCode, isSettings, TOOL_FOLDERS } from "./kinds";

/** An untracked folder with more JSON or YAML files than this holds data. */
const MOST_SETTINGS = 500;

export interface Untracked {
  /** Absolute. */
  paths: string[];
  /** The commit of each repository inside this one that its revision does not name, by its absolute path. */
  repositories: Map<string, string>;
}

async function filesUnder(folders: string[], top: string, env: Env): Promise<string[]> {
  if (folders.length === 0) return [];
  const excluded = [...NEVER_FROZEN, ...TOOL_FOLDERS].map((pattern) => `--exclude=**/${pattern}`);
  const within = folders.length > 1000 ? [] : folders;
  const args = [
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    ...excluded,
    "--",
    ...within,
  ];
  const paths = ((await git(args, top, env)) ?? "").split("\0").filter((path) => path.includes("/"));
  const settings = Map.groupBy(paths.filter(isSettings), (path) => folders.find((folder) => path.startsWith(folder)));
  const few = [...settings.values()].filter((group) => group.length <= MOST_SETTINGS).flat();
  return [...paths.filter((path) => isCode(path) || path.endsWith("/")), ...few];
}

/** A repository inside it, such as a submodule, adds its changed files too. `skipped` is a folder that is passed over. */
export async function untrackedIn(top: string, status: TreeStatus, skipped: string, env: Env): Promise<Untracked> {
  const found: Untracked = { paths: [], repositories: new Map() };
  const search = async (root: string, { untracked, changes }: TreeStatus): Promise<void> => {
    const isFolder = (path: string): boolean => path.endsWith("/");
    const folders = untracked.filter(
      (path) => isFolder(path) && join(root, path) !== `${skipped}/` && !isEnvironment(join(root, path)),
    );
    const under = await filesUnder(folders, root, env);
    const loose = [
      ...untracked.filter((path) => isCode(path) || isSettings(path)),
      ...under.filter((path) => !isFolder(path)),
    ];
    found.paths.push(...loose.map((path) => join(root, path)));
    const submodules = changes.filter((change) => change.submodule).map(({ path }) => path);
    for (const inner of [...submodules, ...under.filter(isFolder)].map((path) => join(root, path, "."))) {
      const own = existsSync(join(inner, ".git")) ? await readStatus(inner, env) : undefined;
      if (!own) continue;
      const deleted = own.changes.filter((change) => change.deleted).map(({ path }) => ` without ${path}`);
      if (!submodules.includes(inner.slice(root.length + 1)) || deleted.length > 0)
        found.repositories.set(inner, `git:${own.commit ?? "none"}${deleted.join("")}`);
      found.paths.push(...own.changes.map(({ path }) => join(inner, path)));
      await search(inner, own);
    }
  };
  await search(top, status);
  return found;
}
