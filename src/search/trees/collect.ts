// Reads what an agent did to its copy of the tree. It could have left anything there, so no link is followed.
import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { isExecutable } from "../../source/gather";
import type { TreeEdits, WorkingCopy } from "../../source/tree/copy";
import { isDisposable } from "../../source/tree/ignores";
import { type TextFile, textOfBytes } from "../../source/tree/patch";
import { isInstalled } from "../../source/tree/survey";
import { MAX_SOLUTION_BYTES } from "../records/layout";
import { ifReachable } from "../sandbox/links";
import { MAX_EDITABLE_BYTES, type SearchTree } from "./tree";

export interface Collected {
  edits: TreeEdits;
  /** Each path as the agent saw it, with the reason if the globs are not it. */
  dropped: string[];
  /** Set if the edits are over a limit, and so are not all here. */
  flaw?: string;
}

const MAX_CHANGED_FILES = 1000;
/** A new folder that is deeper or fuller than this is dropped whole. */
const MOST_IN_NEW_FOLDER = { depth: 32, entries: 5000 };

/** `skipped` is the path of the agent's notes. */
export function collectEdits(tree: SearchTree, copy: WorkingCopy, skipped: string): Collected {
  const { entries, ignores } = tree.frozen;
  const edits = new Map<string, TextFile | undefined>();
  const dropped: string[] = [];
  const drop = (path: string, why?: string): void => void dropped.push(tree.shown(path) + (why ? ` (${why})` : ""));
  const statsOf = (path: string): Stats | undefined => ifReachable(() => lstatSync(join(copy.dir, path)));
  let bytes = 0;

  function readFile(path: string, stats: Stats): void {
    const entry = entries.get(path);
    if (entry?.kind === "file" && entry.ignored) return;
    const mayEdit = tree.mayEdit(path);
    const isRead = mayEdit ? stats.size <= MAX_EDITABLE_BYTES : entry?.kind === "file" && entry.size === stats.size;
    const content = isRead ? ifReachable(() => readFileSync(join(copy.dir, path))) : undefined;
    const executable = isExecutable(stats.mode);
    const isSame =
      entry?.kind === "file" &&
      entry.executable === executable &&
      tree.frozen.bytes(path)?.equals(content ?? Buffer.of(0));
    if (isSame) return;
    const text = content && textOfBytes(content);
    if (!mayEdit) drop(path);
    else if (!entry && tree.leavesOut(path)) drop(path, "left out of the tree");
    else if (text === undefined || (entry && !tree.frozen.text(path))) drop(path, isRead ? "not text" : "too large");
    else {
      edits.set(path, { text, executable });
      bytes += stats.size;
    }
  }

  function newFiles(folder: string, left: { entries: number }, depth: number): string[] | undefined {
    const names = ifReachable(() => readdirSync(join(copy.dir, folder), { withFileTypes: true })) ?? [];
    left.entries -= names.length;
    if (left.entries < 0 || depth > MOST_IN_NEW_FOLDER.depth) return undefined;
    const found = names.map((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return [path];
      return isNoise(`${path}/`) ? [] : newFiles(path, left, depth + 1);
    });
    return found.includes(undefined) ? undefined : (found.flat() as string[]);
  }

  /** What running the code leaves behind, and nobody meant as a change. */
  function isNoise(path: string): boolean {
    return isDisposable(path) || ignores(path) || (path.endsWith("/") && isInstalled(join(copy.dir, path)));
  }

  function read(path: string, stats: Stats | undefined): void {
    const entry = entries.get(path);
    if (path === skipped || bytes > MAX_SOLUTION_BYTES) return;
    if (!entry && isNoise(stats?.isDirectory() ? `${path}/` : path)) return;
    if (stats?.isFile()) readFile(path, stats);
    else if (stats?.isDirectory() && !entry) {
      const files = newFiles(path, { ...MOST_IN_NEW_FOLDER }, 1);
      if (!files) drop(path, "too deep or too full");
      for (const file of files ?? []) read(file, statsOf(file));
    } else if (stats) drop(path, stats.isSymbolicLink() ? "a link" : "not a file");
    else if (tree.mayEdit(path) && tree.frozen.text(path)) edits.set(path, undefined);
    else if (entry?.kind !== "folder") drop(path);
  }

  const differing = new Set(copy.differences());
  for (const path of differing) {
    const isCutOff = !copy.isIntact || differing.has(dirname(path));
    read(path, isCutOff ? undefined : statsOf(path));
  }
  const flaw =
    (bytes > MAX_SOLUTION_BYTES && "it changed files of over the limit of 16 MiB in all") ||
    (edits.size > MAX_CHANGED_FILES && `it changed over the limit of ${MAX_CHANGED_FILES} files`);
  return { edits, dropped: dropped.sort(), ...(flaw && { flaw }) };
}
