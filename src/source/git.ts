// The git revision that a batch comes from. Git is optional.
import type { Env } from "../system/places";

export interface Revision {
  /** Starts with `dirty:` exactly when `dirty` is true. */
  fetch_ref: string;
  dirty: boolean;
  /** As it was asked for, if it is not what the work tree has. */
  rev?: string;
  /** Set if there is a repository that git would not read. */
  warning?: string;
}

export interface GitResult {
  stdout: Buffer;
  /** If it failed: what it said, which may be nothing. */
  refusal?: string;
}

/** One that prints more than `maxBytes` is ended, and has failed. */
export async function gitBytes(
  args: string[],
  cwd: string,
  env: Env,
  { stdin, maxBytes }: { stdin?: string; maxBytes?: number } = {},
): Promise<GitResult> {
  const program = Bun.which("git", { PATH: env.PATH });
  if (!program) return { stdout: Buffer.alloc(0), refusal: "" };
  const child = Bun.spawn([program, "--no-optional-locks", ...args], {
    cwd,
    env: { ...env, LANGUAGE: "en" },
    stdio: [stdin === undefined ? "ignore" : new Blob([stdin]), "pipe", "pipe"],
    maxBuffer: maxBytes,
  });
  const [bytes, stderr] = await Promise.all([
    new Response(child.stdout).arrayBuffer(),
    new Response(child.stderr).text(),
  ]);
  const isWhole = (await child.exited) === 0 && bytes.byteLength <= (maxBytes ?? bytes.byteLength);
  return { stdout: Buffer.from(bytes), ...(!isWhole && { refusal: stderr.trim() }) };
}

/** What git printed, or undefined if it is not installed or refused. */
export async function git(args: string[], cwd: string, env: Env): Promise<string | undefined> {
  const { stdout, refusal } = await gitBytes(args, cwd, env);
  return refusal === undefined ? stdout.toString() : undefined;
}

export type CommitEntries = Map<string, { mode: string; id: string }>;

/** A commit's files, links and submodules, by their paths. Empty if there is no such commit. */
export async function entriesAt(commit: string, top: string, env: Env): Promise<CommitEntries> {
  const listing = (await git(["ls-tree", "-r", "-z", commit], top, env)) ?? "";
  const lines = listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)/g);
  return new Map(Array.from(lines, ([, mode = "", id = "", path = ""]) => [path, { mode, id }]));
}

/** A remote's address without the user, password or query, any of which may be a token. */
function withoutCredentials(remote: string): string {
  return remote.replace(/^((?:[\w+.-]+::)?[\w+.-]+:\/\/)?.*@/, "$1").replace(/[?#].*/, "");
}

/** A tracked file that differs from the commit. */
export interface TrackedChange {
  /** From the top of the work tree. */
  path: string;
  /** Its mode and its hash in the commit. */
  mode: string;
  blob: string;
  deleted: boolean;
  submodule: boolean;
}

export interface TreeStatus {
  /** None outside git, or before the first commit. */
  commit?: string;
  changes: TrackedChange[];
  /** From the top. A folder with nothing tracked in it stands for its files, and ends in a slash. */
  untracked: string[];
  refusal?: string;
}

export async function readStatus(dir: string, env: Env, within = "."): Promise<TreeStatus> {
  const format = "--porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=normal".split(" ");
  const { stdout, refusal } = await gitBytes(["status", ...format, "--", within], dir, env);
  const status: TreeStatus = { changes: [], untracked: [] };
  if (refusal !== undefined) return /^$|not a git repository \(or any/.test(refusal) ? status : { ...status, refusal };
  for (const entry of stdout.toString().split("\0")) {
    const fields = entry.split(" ");
    const [kind, states = "", submodule = ""] = fields;
    if (kind === "?") status.untracked.push(entry.slice(2));
    else if (kind === "#") status.commit ??= /^# branch\.oid ([0-9a-f]+)$/.exec(entry)?.[1];
    else if (kind) {
      // A file with a conflict has three versions, of which the second is the commit's.
      const [mode = "", blob = ""] = kind === "u" ? [fields[4], fields[8]] : [fields[3], fields[6]];
      const path = fields.slice(kind === "u" ? 10 : 8).join(" ");
      const deleted = kind === "1" && states.includes("D") && !states.startsWith("A");
      status.changes.push({ path, mode, blob, deleted, submodule: submodule.startsWith("S") });
    }
  }
  return status;
}

export function readOrigin(dir: string, env: Env): Promise<string | undefined> {
  return git(["config", "--get", "remote.origin.url"], dir, env);
}

/** Outside git, or before the first commit, nothing can be fetched: that counts as dirty. */
export function revisionOf({ commit, changes, untracked, refusal }: TreeStatus, remote: string | undefined): Revision {
  const warning = refusal && `the revision is not recorded, since git refused: ${refusal.replace(/\s+/g, " ")}`;
  if (!commit) return { fetch_ref: "dirty:unversioned", dirty: true, warning };
  const dirty = changes.length + untracked.length > 0;
  const ref = remote ? `git+${withoutCredentials(remote.trim())}?rev=${commit}` : `git:${commit}`;
  return { fetch_ref: dirty ? `dirty:${ref}` : ref, dirty };
}

/** Only changes `within` that path make it dirty. */
export async function readRevision(dir: string, env: Env, within = "."): Promise<Revision> {
  return revisionOf(...(await Promise.all([readStatus(dir, env, within), readOrigin(dir, env)])));
}
