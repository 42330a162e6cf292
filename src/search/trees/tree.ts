// A search's frozen tree: which of its files may be edited, and how a patch and the edits in it turn into each other.
import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, normalize, relative, resolve } from "node:path";
import type { TreeEdits } from "../../source/tree/copy";
import { FrozenTree } from "../../source/tree/frozen";
import { isDisposable, matching, type PathTest } from "../../source/tree/ignores";
import { patched, patchOf, readPatch, type TextFile } from "../../source/tree/patch";
import { TrialbookError } from "../../system/errors";
import { ifPresent, isInside } from "../../system/files";
import { readPlainFile } from "../problems/untrusted";
import { MAX_SOLUTION_BYTES } from "../records/layout";
import { PATCH_FILE, type TreeSpec } from "../records/tree";

export const MAX_EDITABLE_BYTES = 4_000_000;

/** Whether a glob that starts at `folder` takes a path of the tree. A folder's name stands for all that is in it. */
function globTest(glob: string, folder: string): (path: string) => boolean {
  const fromTop = join(folder.replace(/[\\*?[\]{}!]/g, "\\$&"), glob);
  if (/^\.\.(\/|$)/.test(fromTop)) return () => false;
  const compiled = [fromTop, `${fromTop}/**`].map((pattern) => new Bun.Glob(pattern));
  return (path) => isInside(join(folder, glob), path) || compiled.some((one) => one.match(path));
}

/** Hidden, so that a test runner in the user's repository does not find a second set of tests. */
export const frozenDir = (searchFolder: string): string => join(searchFolder, ".tree");

export class SearchTree {
  readonly frozen: FrozenTree;
  /** Real paths. */
  readonly root: string;
  readonly checkout: string;
  /** Whether the freeze would have passed over a file at this path. The user may have one there all the same. */
  readonly leavesOut: PathTest;
  private readonly tests: Record<"allowed" | "barred", ((path: string) => boolean)[]>;
  private listed: string[] | undefined;

  constructor(
    readonly spec: TreeSpec,
    projectRoot: string,
    searchFolder: string,
  ) {
    const project = ifPresent(() => realpathSync(projectRoot)) ?? projectRoot;
    this.frozen = new FrozenTree(frozenDir(searchFolder));
    this.root = resolve(project, spec.root);
    this.checkout = resolve(project, spec.checkout);
    this.leavesOut = matching([...(spec.not_in_runs ?? []), ...spec.leave_out]);
    this.tests = {
      allowed: this.globs.map((glob) => globTest(glob, spec.folder)),
      barred: this.exceptions.map((glob) => globTest(glob, spec.folder)),
    };
  }

  /** Those that add files. */
  get globs(): string[] {
    return this.spec.edit.filter((glob) => !glob.startsWith("!"));
  }

  /** Those that take files away, without their `!`. */
  private get exceptions(): string[] {
    return this.spec.edit.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  }

  /** Those of them that take nothing in the frozen tree. */
  get idleExceptions(): string[] {
    const paths = [...this.frozen.entries.keys()];
    return this.exceptions.filter((glob) => !paths.some(globTest(glob, this.spec.folder)));
  }

  /** A path of the tree as agents and commands see it, from their folder. */
  shown(path: string): string {
    return this.spec.folder === "" ? path : relative(this.spec.folder, path);
  }

  /** Whether a text file at this path of the tree may be changed, added or deleted. */
  mayEdit(path: string): boolean {
    const takes = (test: (path: string) => boolean): boolean => test(path);
    if (!this.tests.allowed.some(takes) || this.tests.barred.some(takes)) return false;
    const { entries, ignores } = this.frozen;
    const entry = entries.get(path);
    if (entry) return entry.kind === "file" && !entry.ignored && entry.size <= MAX_EDITABLE_BYTES;
    if (
      isAbsolute(path) ||
      path !== normalize(path) ||
      !isInside(".", path) ||
      /\p{Cc}|(^|\/)\.git(\/|$)/iu.test(path)
    ) {
      return false;
    }
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      if (isDisposable(`${folder}/`) || (entries.get(folder)?.kind ?? "folder") !== "folder") return false;
    }
    return !isDisposable(path) && !ignores(path);
  }

  /** The text files of the frozen tree that may be edited. */
  get editable(): string[] {
    this.listed ??= [...this.frozen.entries.keys()]
      .filter((path) => this.mayEdit(path) && this.frozen.text(path))
      .sort();
    return this.listed;
  }

  /** Those of them that one of these globs takes. */
  editableBy(globs: string[]): string[] {
    const tests = globs.map((glob) => globTest(glob, this.spec.folder));
    return this.editable.filter((path) => tests.some((takes) => takes(path)));
  }

  /** The editable files as they are with these edits. */
  editableWith(edits: TreeEdits): string[] {
    return [...new Set([...edits.keys(), ...this.editable])].filter((path) => !edits.has(path) || edits.get(path));
  }

  fileWith(edits: TreeEdits, path: string): TextFile | undefined {
    return edits.has(path) ? edits.get(path) : this.frozen.text(path);
  }

  /** The folder of the repository, from its top, that holds the tree's own files; and that of an experiment's sources. */
  private get places(): { own: string; shared: string } {
    const { experiment } = this.spec;
    const shared = relative(this.checkout, this.root);
    return { own: experiment?.workload == null ? shared : join(shared, experiment.dir), shared };
  }

  /** The experiment's sources from which a path of the tree comes. None for a file of its own. */
  sourcesOf(path: string): string[] {
    const { sources = [], own_in_sources: own = [] } = this.spec.experiment ?? {};
    return own.includes(path) ? [] : sources.filter((source) => isInside(source, path));
  }

  /** Where a path of the tree lies in the repository. */
  outward(path: string): string {
    return join(this.places[this.sourcesOf(path).length > 0 ? "shared" : "own"], path);
  }

  private inward(path: string): string {
    const { own, shared } = this.places;
    return relative(isInside(own, path) ? own : shared, path);
  }

  patchOf(edits: TreeEdits): string {
    return patchOf(
      [...edits].map(([path, after]) => ({ path: this.outward(path), before: this.frozen.text(path), after })),
    );
  }

  /** Throws if the patch does not fit the frozen tree, goes beyond the editable files, or is a series of patches. */
  editsOf(patch: string): TreeEdits {
    const edits = new Map<string, TextFile | undefined>();
    const refusal = (flaw: string): TrialbookError =>
      new TrialbookError("invalid", `the patch ${flaw}`, "Make it against the tree as the search found it.");
    for (const one of readPatch(patch)) {
      const path = this.inward(one.path);
      if (edits.has(path)) throw refusal(`changes ${one.path} more than once`);
      const isAllowed = this.mayEdit(path) && this.outward(path) === one.path;
      if (!isAllowed) throw refusal(`changes ${one.path}, which may not be edited`);
      const after = patched(this.frozen.text(path), one);
      if (after === false) throw refusal(`does not fit ${one.path}`);
      edits.set(path, after);
    }
    return edits;
  }
}

/** Undefined if the candidate of that folder has none. */
export function patchIn(candidateFolder: string): string | undefined {
  return readPlainFile(join(candidateFolder, PATCH_FILE), MAX_SOLUTION_BYTES);
}
