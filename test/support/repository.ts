// A sandbox's project as a git repository.
import type { Sandbox } from "./sandbox";

export async function git(box: Sandbox, args: string[], cwd = box.project) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"];
  const { code, stdout, stderr } = await box.spawn(["git", ...identity, ...args], { cwd }).done;
  if (code !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
  return stdout.trim();
}

/** Commits everything, making the repository if need be. Gives the commit. */
export async function commitAll(box: Sandbox, cwd = box.project) {
  for (const args of ["init -q -b main", "add -A", "commit -qm work"]) await git(box, args.split(" "), cwd);
  return git(box, ["rev-parse", "HEAD"], cwd);
}
