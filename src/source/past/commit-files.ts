// A commit's files, written on demand to a scratch folder. Git works on an index of our own, so the repository stays as
// it is, and its filters give each file as a checkout would have it.
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import { gitBytes } from "../git";

const [LINK, SUBMODULE] = ["120000", "160000"];
const ALOOF = [
  "core.splitIndex=false",
  "core.fsmonitor=false",
  "core.sparseCheckout=false",
  "core.hooksPath=/dev/null",
  "diff.autoRefreshIndex=true",
];

interface CommitEntry {
  mode: string;
  object: string;
  path: string;
}

/** Paths are from the top of the repository, where "" is the top itself. */
const isUnder = (folder: string, path: string): boolean => folder === "" || `${path}/`.startsWith(`${folder}/`);

export class CommitFiles {
  private entries: CommitEntry[] = [];
  private readonly taken = new Set<string>();
  private readonly submodules = new Map<string, CommitFiles>();

  private constructor(
    /** The work tree. */
    readonly top: string,
    private readonly commit: string,
    /** Where the files are written. */
    readonly root: string,
    private readonly indexFile: string,
    private readonly env: Env,
  ) {}

  static async open(top: string, commit: string, root: string, indexFile: string, env: Env): Promise<CommitFiles> {
    const files = new CommitFiles(top, commit, root, indexFile, env);
    mkdirSync(root, { recursive: true });
    await files.git(["read-tree", commit]);
    files.entries = (await files.git(["ls-files", "--stage", "-z"])).map((line) => {
      const [mode = "", object = ""] = line.split(" ", 2);
      return { mode, object, path: line.slice(line.indexOf("\t") + 1) };
    });
    return files;
  }

  /** Whether the commit has anything at or under `path`, or a link or a submodule on the way there. */
  has(path: string): boolean {
    return this.entries.some((entry) => isUnder(path, entry.path) || isUnder(entry.path, path));
  }

  /** Writes what lies at or under `path` and is `wanted`, and whatever its links lead to. */
  async take(path: string, wanted: (path: string) => boolean = () => true): Promise<void> {
    const found = this.entries.filter((entry) => isUnder(path, entry.path) || isUnder(entry.path, path));
    const due = found.filter((entry) => wanted(entry.path) && !this.taken.has(entry.path));
    const files = due.filter(({ mode }) => mode !== SUBMODULE);
    for (const file of files) this.taken.add(file.path);
    const names = files.map((file) => `${file.path}\0`).join("");
    if (names) await this.git(["checkout-index", "--force", `--prefix=${this.root}/`, "-z", "--stdin"], names);
    for (const entry of found.filter((one) => wanted(one.path))) {
      const beyond = isUnder(entry.path, path) ? relative(entry.path, path) : "";
      if (entry.mode === SUBMODULE) await (await this.submodule(entry)).take(beyond);
      else if (entry.mode === LINK && due.includes(entry)) await this.follow(entry.path);
    }
  }

  /** A tracked file at or under `path` that the work tree has otherwise, has lost or has gained. */
  async changeUnder(path: string): Promise<string | undefined> {
    const asked = ["--name-only", "--no-renames", "-z", "--", path || "."];
    const [edited] = await this.git(["diff", ...asked]);
    if (edited) return edited;
    const { stdout } = await gitBytes(
      ["--literal-pathspecs", "diff", "--cached", "--diff-filter=A", this.commit, ...asked],
      this.top,
      this.env,
    );
    return stdout.toString().split("\0")[0] || undefined;
  }

  /** A link leads to the commit's own file if it has one there, and otherwise to where it leads today. */
  private async follow(path: string): Promise<void> {
    const link = join(this.root, path);
    const target = resolve(this.top, dirname(path), readlinkSync(link));
    const inner = relative(this.top, target);
    const isOwn = isInside(this.top, target) && this.has(inner);
    rmSync(link);
    symlinkSync(isOwn ? join(this.root, inner) : target, link);
    if (isOwn) await this.take(inner);
  }

  private async submodule({ path, object }: CommitEntry): Promise<CommitFiles> {
    const top = join(this.top, path);
    if (!existsSync(join(top, ".git"))) {
      const hint = 'Run "git submodule update --init".';
      throw new TrialbookError("not_found", `the submodule ${path} is not checked out`, hint);
    }
    const indexFile = `${this.indexFile}-${this.submodules.size}`;
    const files =
      this.submodules.get(path) ?? (await CommitFiles.open(top, object, join(this.root, path), indexFile, this.env));
    this.submodules.set(path, files);
    return files;
  }

  private async git(args: string[], stdin?: string): Promise<string[]> {
    const { stdout, refusal } = await gitBytes(
      ["--literal-pathspecs", ...ALOOF.flatMap((setting) => ["-c", setting]), ...args],
      this.top,
      { ...this.env, GIT_INDEX_FILE: this.indexFile },
      { stdin },
    );
    if (refusal === undefined) return stdout.toString().split("\0").filter(Boolean);
    const message = `git could not read ${this.commit.slice(0, 8)} in ${this.top}: ${refusal.replace(/\s+/g, " ")}`;
    throw new TrialbookError("io", message, 'Fetch what is missing with "git fetch".');
  }
}
