// The git revision that a batch comes from. Git is optional.
import type { Env } from "../system/places";

export interface Revision {
  /** Starts with `dirty:` exactly when `dirty` is true. */
  fetch_ref: string;
  dirty: boolean;
}

/** What git printed, or undefined if it is not installed or refused. */
export async function git(args: string[], cwd: string, env: Env): Promise<string | undefined> {
  const program = Bun.which("git", { PATH: env.PATH });
  if (!program) return undefined;
  const child = Bun.spawn([program, "--no-optional-locks", ...args], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  const output = await new Response(child.stdout).text();
  return (await child.exited) === 0 ? output : undefined;
}

/** A remote's address without the user, password or query, any of which may be a token. */
export function withoutCredentials(remote: string): string {
  return remote.replace(/^((?:[\w+.-]+::)?[\w+.-]+:\/\/)?.*@/, "$1").replace(/[?#].*/, "");
}

/** Outside git, or before the first commit, nothing can be fetched: that counts as dirty. So do changes `within` that path. */
export async function readRevision(dir: string, env: Env, within = "."): Promise<Revision> {
  const [status, remote] = await Promise.all([
    git(
      ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=normal", "--", within],
      dir,
      env,
    ),
    git(["config", "--get", "remote.origin.url"], dir, env),
  ]);
  const commit = status && /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1];
  if (!status || !commit) return { fetch_ref: "dirty:unversioned", dirty: true };
  const dirty = /^[^#\n]/m.test(status);
  const ref = remote ? `git+${withoutCredentials(remote.trim())}?rev=${commit}` : `git:${commit}`;
  return { fetch_ref: dirty ? `dirty:${ref}` : ref, dirty };
}
