// Commits edits to a new branch, through an index of its own: the work tree, the index and HEAD stay as they are.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { type CommitEntries, entriesAt, git, gitBytes } from "../git";
import { conflictIn, type Merge, mergeEdit } from "./merge";
import { type FileEdit, type TextFile, textOfBytes } from "./patch";

export interface BranchRequest {
  top: string;
  name: string;
  edits: readonly FileEdit[];
  /** The commit that was checked out when the tree was frozen. */
  revision: string | null;
  message: string;
}

export interface Branched {
  commit: string;
  /** Set if the edits rest on work that was not committed, which this commit, the first's parent, then holds. */
  groundwork: string | null;
  /** The paths that had changed at HEAD since, so that the edits were merged into them. */
  merged: string[];
}

/** For a repository in which nobody has said who they are. */
const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Trialbook"],
    [`GIT_${role}_EMAIL`, "trialbook@localhost"],
  ]),
);

const refusal = (cause: string, hint = 'To merge by hand, see "trialbook search diff".'): TrialbookError =>
  new TrialbookError("conflict", `no branch was made: ${cause}`, hint);

/** An entry that is no folder, and lies on the way to `path`. The index would drop it to make room. */
function entryAbove(entries: CommitEntries, path: string): string | undefined {
  const folder = dirname(path);
  return folder === "." ? undefined : entries.has(folder) ? folder : entryAbove(entries, folder);
}

export async function commitToBranch(
  { top, name, edits, revision, message }: BranchRequest,
  outer: Env,
): Promise<Branched> {
  const ask = async (...args: string[]): Promise<string | undefined> => (await git(args, top, outer))?.trim();
  const head =
    (await ask("rev-parse", "--show-prefix")) === "" && (await ask("rev-parse", "--verify", "--quiet", "HEAD"));
  if (!head) {
    throw new TrialbookError(
      "conflict",
      `${top} is not a git repository with a commit`,
      "Leave out --branch to change the files.",
    );
  }
  const ref = `refs/heads/${name}`;
  if (name.startsWith("-") || name === "HEAD" || (await ask("check-ref-format", ref)) === undefined) {
    throw new TrialbookError(
      "usage",
      `"${name}" cannot be a branch's name`,
      "Use letters, digits, hyphens and slashes.",
    );
  }
  if (await ask("rev-parse", "--verify", "--quiet", ref)) {
    throw new TrialbookError("conflict", `the branch ${name} exists, and is left as it is`, "Choose another name.");
  }

  using cleanup = new DisposableStack();
  const scratch = mkdtempSync(join(outer.TMPDIR ?? tmpdir(), "trialbook-index-"));
  cleanup.defer(() => rmSync(scratch, { recursive: true, force: true }));
  const env = {
    ...outer,
    ...(!(await ask("var", "GIT_COMMITTER_IDENT")) && NOBODY),
    GIT_INDEX_FILE: join(scratch, "index"),
  };
  async function run(args: string[], stdin?: string): Promise<string> {
    const { stdout, refusal: said } = await gitBytes(args, top, env, { stdin });
    if (said !== undefined) throw refusal(`git ${args[0]} said: ${said}`);
    return stdout.toString().trim();
  }
  const commitOn = async (parent: string, text: string): Promise<string> =>
    run(["commit-tree", await run(["write-tree"]), "-p", parent], text);
  const stage = async (files: [path: string, file: TextFile | undefined][]): Promise<void> => {
    const lines: string[] = [];
    for (const [path, file] of files) {
      const blob = file && (await run(["hash-object", "-w", "--stdin", `--path=${path}`], file.text));
      lines.push(
        `${file ? (file.executable ? "100755" : "100644") : "0"} ${blob ?? "0".repeat(head.length)}\t${path}\0`,
      );
    }
    await run(["update-index", "-z", "--index-info"], lines.join(""));
  };

  const entries = await entriesAt(head, top, outer);
  /** As a checkout would have it. */
  const committed = async (path: string): Promise<TextFile | undefined | false> => {
    const mode = entries.get(path)?.mode;
    if (!mode?.startsWith("100")) return mode === undefined ? undefined : false;
    const { stdout, refusal: said } = await gitBytes(["cat-file", "--filters", `${head}:${path}`], top, outer);
    const text = said === undefined ? textOfBytes(stdout) : undefined;
    return text !== undefined && { text, executable: mode === "100755" };
  };

  const [inTheWay] = edits
    .flatMap(({ path }) => entryAbove(entries, path) ?? [])
    .filter((entry) => !edits.some(({ path }) => path === entry));
  if (inTheWay)
    throw refusal(
      `the patch changes files in ${inTheWay}, which git does not hold as a folder`,
      "It may be a submodule. Leave out --branch to change the files.",
    );
  await run(["read-tree", head]);
  const paths = edits.map(({ path }) => path);
  const isUnmoved =
    revision &&
    (await ask("--literal-pathspecs", "diff-tree", "-r", "--quiet", revision, head, "--", ...paths)) !== undefined;
  let groundwork: string | null = null;
  let merged: string[] = [];
  if (isUnmoved) {
    // The files are committed just as they were measured.
    await stage(edits.map(({ path, before }) => [path, before]));
    const hadWork = (await run(["write-tree"])) !== (await ask("rev-parse", `${head}^{tree}`));
    if (hadWork) groundwork = await commitOn(head, "Keep the uncommitted work that a search started from\n");
    await stage(edits.map(({ path, after }) => [path, after]));
  } else {
    const tried: (Merge | undefined)[] = [];
    for (const edit of edits) tried.push(mergeEdit(await committed(edit.path), edit));
    const [conflict, merges] = [conflictIn(edits, tried), tried as Merge[]];
    if (conflict) throw refusal(conflict);
    if (merges.every(({ how }) => how === "present"))
      throw refusal("HEAD has the patch already", "There is nothing left to do.");
    merged = merges.filter(({ how }) => how === "merged").map(({ path }) => path);
    await stage(merges.map(({ path, next }) => [path, next]));
  }
  const commit = await commitOn(groundwork ?? head, message);
  await run(["update-ref", "-m", "trialbook search apply", ref, commit, ""]);
  return { commit, groundwork, merged };
}
