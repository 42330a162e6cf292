// Sorts a folder's contents into what a frozen tree holds, and what it only leads to. Writes nothing.
import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import prettyBytes from "pretty-bytes";
import { errno, TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import { isEnvironment } from "../files";
import { looksPrivate } from "../private";
import { isDisposable, type PathTest } from "./ignores";

const MAX_TREE_FILES = 50_000;
const MAX_TREE_BYTES = 1_000_000_000;
/** Each costs a mount in the sandbox. */
const MAX_TREE_LINKS = 500;

/** What is ignored and no larger than this is copied, since a command may write to it. */
const SMALL = { files: 100, bytes: 1_000_000 };
/** A folder of many ignored files counts as data, though it has a few that are not, such as a README. */
const FEW_KEPT = 10;

export interface Surveyed {
  files: Map<string, { origin: string; stats: Stats; ignored: boolean }>;
  /** Parents first. */
  folders: string[];
  /** The target of each symbolic link. It is absolute only if it leads out of the tree. */
  symlinks: Map<string, string>;
  /** Data and environments, which stay where they are: the real path of each. */
  linked: Map<string, string>;
}

export interface SurveyRules {
  isIgnored: PathTest;
  isLeftOut: PathTest;
  /** Real paths. */
  excluded: ReadonlySet<string>;
}

export const emptySurvey = (): Surveyed => ({ files: new Map(), folders: [], symlinks: new Map(), linked: new Map() });

export const isInstalled = (folder: string): boolean => basename(folder) === "node_modules" || isEnvironment(folder);

function isSmall(path: string, left = { ...SMALL }): boolean {
  const stats = lstatSync(path);
  left.bytes -= stats.isFile() ? stats.size : 0;
  if (--left.files < 0 || left.bytes < 0) return false;
  return !stats.isDirectory() || readdirSync(path).every((name) => isSmall(join(path, name), left));
}

function targetOf(root: string, link: string): string {
  try {
    const real = realpathSync(link);
    return isInside(root, real) ? relative(dirname(link), real) || "." : real;
  } catch (error) {
    if (!errno(error)) throw error;
    return readlinkSync(link);
  }
}

function tooLarge(flaw: string, { files }: Surveyed): TrialbookError {
  const tops = Map.groupBy(files, ([path]) => path.replace(/\/.*/s, "/"));
  const sized = [...tops].map(([name, all]) => ({
    name,
    count: all.length,
    bytes: all.reduce((sum, [, { stats }]) => sum + stats.size, 0),
  }));
  const weight = ({ count, bytes }: (typeof sized)[number]): number => count / MAX_TREE_FILES + bytes / MAX_TREE_BYTES;
  const largest = sized.sort((a, b) => weight(b) - weight(a)).slice(0, 3);
  const listed = largest.map(
    ({ name, count, bytes }) => `${name} (${count > 1 ? `${count} files, ` : ""}${prettyBytes(bytes)})`,
  );
  const hint = "Put folders of data in .gitignore, which keeps them readable, or give --leave-out PATTERN.";
  return new TrialbookError(
    "too_large",
    `the tree is over the limit of ${flaw}; most is in ${listed.join(", ")}`,
    hint,
  );
}

/** `root` is a real path. No link is followed. Throws as soon as a limit is passed. */
export function surveyTree(root: string, { isIgnored, isLeftOut, excluded }: SurveyRules): Surveyed {
  const found = emptySurvey();
  let bytes = 0;

  function addFile(path: string, origin: string, ignored: boolean): void {
    const stats = lstatSync(origin);
    found.files.set(path, { origin, stats, ignored });
    bytes += stats.size;
    if (found.files.size > MAX_TREE_FILES) throw tooLarge(`${MAX_TREE_FILES.toLocaleString("en-US")} files`, found);
    if (bytes > MAX_TREE_BYTES) throw tooLarge(prettyBytes(MAX_TREE_BYTES), found);
  }

  function link(path: string): void {
    found.linked.set(path, join(root, path));
    if (found.linked.size <= MAX_TREE_LINKS) return;
    const message = `the tree has over the limit of ${MAX_TREE_LINKS} large ignored files and folders, such as ${path}`;
    throw new TrialbookError("too_large", message, "Ignore the folder that holds them, or give --leave-out PATTERN.");
  }

  function visit(folder: string, withinIgnored: boolean): void {
    const entries = readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      const asked = entry.isDirectory() ? `${path}/` : path;
      if (isDisposable(asked) || isLeftOut(asked) || excluded.has(join(root, path))) return [];
      return [{ entry, path, ignored: withinIgnored || isIgnored(asked) }];
    });
    const kept = entries.filter(({ ignored }) => !ignored);
    const hasNoCode = kept.length <= FEW_KEPT && kept.every(({ entry }) => entry.isFile());
    const isData = folder !== "" && entries.length - kept.length > SMALL.files && hasNoCode;
    if (isData) link(folder);
    else if (folder !== "") found.folders.push(folder);
    for (const { entry, path, ignored } of isData ? [] : entries) {
      const origin = join(root, path);
      if (ignored && entry.isFile() && looksPrivate(path)) continue;
      if (entry.isSymbolicLink()) found.symlinks.set(path, targetOf(root, origin));
      else if ((entry.isDirectory() && isInstalled(origin)) || (ignored && !withinIgnored && !isSmall(origin)))
        link(path);
      else if (entry.isDirectory()) visit(path, ignored);
      else if (entry.isFile()) addFile(path, origin, ignored);
    }
  }

  visit("", false);
  return found;
}
