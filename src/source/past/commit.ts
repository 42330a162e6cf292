// The commit that a branch, a tag or any other git revision names.
import { suggest, TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { git, gitBytes } from "../git";

export interface FoundCommit {
  /** As it was typed. */
  ref: string;
  commit: string;
  /** The top of the work tree, and the way from there to the folder that was asked about. */
  top: string;
  prefix: string;
}

async function whatToTry(ref: string, dir: string, env: Env): Promise<string> {
  const names = (await git(["for-each-ref", "--format=%(refname:short)"], dir, env))?.split("\n").filter(Boolean) ?? [];
  const remote = names.find((name) => name.endsWith(`/${ref}`));
  if (remote) return `Did you mean "${remote}"?`;
  if ((await git(["rev-parse", "--is-shallow-repository"], dir, env))?.trim() === "true")
    return 'This clone is shallow. Fetch that branch, or all history with "git fetch --unshallow".';
  return names.length > 0 ? suggest(ref, ["HEAD", ...names]) : "Make a first commit.";
}

export async function findCommit(ref: string, dir: string, env: Env): Promise<FoundCommit> {
  const place = await gitBytes(["rev-parse", "--show-toplevel", "--show-prefix"], dir, env);
  if (place.refusal !== undefined) {
    const cause = place.refusal.replace(/^fatal: /, "").replace(/\s+/g, " ") || "git is not installed";
    const hint = "A revision needs git, and a project that is committed to a repository.";
    throw new TrialbookError("usage", `cannot look up "${ref}" from ${dir}: ${cause}`, hint);
  }
  const [top = "", prefix = ""] = place.stdout.toString().split("\n");
  const verify = (name: string): ReturnType<typeof gitBytes> =>
    gitBytes(["rev-parse", "--verify", "--end-of-options", name], dir, env);
  // In two steps, since a name such as ":/fix" would take a suffix as part of its pattern.
  const object = await verify(ref);
  const found = object.refusal === undefined ? await verify(`${String(object.stdout).trim()}^{commit}`) : object;
  const commit = String(found.stdout).trim();
  if (found.refusal === undefined && /^[\da-f]+$/.test(commit))
    return { ref, commit, top, prefix: prefix.replace(/\/$/, "") };
  if (found.refusal?.includes("is ambiguous"))
    throw new TrialbookError("usage", `"${ref}" is the start of several git objects`, "Give more of the hash.");
  throw new TrialbookError("usage", `${top} has no revision "${ref}"`, await whatToTry(ref, dir, env));
}
