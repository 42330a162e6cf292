// The working copies of a search's tree, and what a command needs in order to run in one as it would in the tree itself.
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import { editableInstalls } from "../../runner/process/editable";
import { type TreeEdits, WorkingCopy } from "../../source/tree/copy";
import { isInside, removeAll } from "../../system/files";
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/processes/supervisor";
import type { AgentNeeds } from "../sandbox/agent";
import type { Confinement } from "../sandbox/reach";
import type { SearchTree } from "./tree";

/** A copy, fresh and for one user until it is disposed of. */
export interface LentCopy extends Disposable {
  copy: WorkingCopy;
  /** Where a command is started. */
  cwd: string;
  /** The tree's root as the command sees it. */
  seenAt: string;
  /** The variables, with what leads into the live tree leading into the copy. */
  redirect(env: Env): Env;
  /** Undefined without a sandbox. */
  confine: ((command: string[], needs: AgentNeeds, network: boolean) => string[]) | undefined;
}

export interface CopyOptions {
  env: Env;
  confine: Confinement | undefined;
  /** Programs and folders of libraries that any command may need. */
  programs: string[];
}

export class TreeCopies implements Disposable {
  private readonly all: WorkingCopy[] = [];
  private readonly free: WorkingCopy[] = [];
  /** The real place of each piece of data, by its path in the tree. */
  private readonly linked = new Map<string, string>();
  private readonly outsideTargets: string[] = [];
  private readonly editable: string[];

  constructor(
    private readonly tree: SearchTree,
    private readonly options: CopyOptions,
  ) {
    for (const [path, entry] of tree.frozen.entries) {
      if (entry.kind === "linked") this.linked.set(path, resolve(tree.root, entry.origin));
      if (entry.kind === "symlink" && entry.target.startsWith("/")) this.outsideTargets.push(entry.target);
    }
    this.editable = editableInstalls(tree.root, options.env, this.data).map(importRoot);
  }

  private get data(): string[] {
    return [...this.linked.values(), ...this.outsideTargets];
  }

  async lend(edits: TreeEdits, { scratch }: Supervisor): Promise<LentCopy> {
    const { root, spec } = this.tree;
    const { confine } = this.options;
    const copy = this.free.pop() ?? this.add(scratch);
    await copy.reset(edits);
    return {
      copy,
      cwd: join(copy.dir, spec.folder),
      seenAt: confine ? root : copy.dir,
      redirect: (env) => (confine ? { ...env, PWD: join(root, spec.folder) } : this.redirected(env, copy.dir)),
      confine: confine && ((command, needs, network) => confine(command, this.reach(copy.dir, needs, network))),
      [Symbol.dispose]: () => void this.free.push(copy),
    };
  }

  private add(scratch: string): WorkingCopy {
    const { tree, options } = this;
    const copy = new WorkingCopy(tree.frozen, join(scratch, `tree-${this.all.length}`), (origin) => {
      const target = resolve(tree.root, origin);
      if (!options.confine) return { target };
      return { spot: statSync(target, { throwIfNoEntry: false })?.isFile() ? "file" : "folder" };
    });
    this.all.push(copy);
    return copy;
  }

  /** The copy takes the place of the live tree, so an editable install or an absolute path finds the edits. */
  private reach(dir: string, needs: AgentNeeds, network: boolean): Parameters<Confinement>[1] {
    const { root, spec } = this.tree;
    const interpreters = this.data.map((folder) => join(folder, "bin", "python"));
    return {
      write: needs.write ?? [],
      read: needs.read ?? [],
      hidden: [],
      programs: [...this.options.programs, ...interpreters, ...(needs.programs ?? [])],
      network,
      standIn: { copy: dir, at: root, cwd: join(root, spec.folder), linked: this.linked, targets: this.outsideTargets },
    };
  }

  private redirected(env: Env, dir: string): Env {
    const { root, spec } = this.tree;
    const isLive = (path: string): boolean =>
      path.startsWith("/") && isInside(root, path) && !this.data.some((folder) => isInside(folder, path));
    const moved = (path: string): string => (isLive(path) ? join(dir, relative(root, path)) : path);
    const listed = (name: string): string[] => env[name]?.split(delimiter) ?? [];
    // Python looks here before it looks where an editable install points.
    const imports = [...listed("PYTHONPATH"), ...this.editable.filter(isLive)].map(moved);
    return {
      ...env,
      PWD: join(dir, spec.folder),
      PATH: listed("PATH").map(moved).join(delimiter),
      ...(imports.length > 0 && { PYTHONPATH: imports.join(delimiter) }),
    };
  }

  [Symbol.dispose](): void {
    for (const { dir } of this.all) removeAll(dir);
  }
}

/** An editable install names either a folder to import from, or a package or module in one. */
function importRoot(path: string): string {
  return existsSync(join(path, "__init__.py")) || existsSync(`${path}.py`) ? dirname(path) : path;
}
