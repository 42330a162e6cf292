// Finds bubblewrap, and says how it is started.
import { TrialbookError } from "../../system/errors";
import { listFolder } from "../../system/files";
import type { Env } from "../../system/places";

const WITHOUT = "To run agents and their code with all of your rights instead, pass --no-sandbox.";

/** These name places that are not there inside. Without them, programs fall back on the empty home and /tmp. */
const UNSET = [
  ...["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"],
  ...["TMPDIR", "TMP", "TEMP", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "TRIALBOOK_TOKEN"],
];

/**
 * Process 1 inside. When it ends, the kernel ends all the others. Unlike bubblewrap's own it is waited for, so the
 * command's processor time is counted.
 */
const FIRST_PROCESS = ["/bin/sh", "-c", '"$@"; exit', "sandbox"];

function unavailable(cause: string, remedy: string): TrialbookError {
  return new TrialbookError("io", `the sandbox cannot start: ${cause}`, `${remedy} ${WITHOUT}`);
}

export function findBubblewrap(env: Env): string {
  if (process.platform !== "linux") throw unavailable("it needs Linux", "Use a Linux machine or virtual machine.");
  const found = Bun.which("bwrap", { PATH: env.PATH ?? "" });
  if (found) return found;
  throw unavailable("bubblewrap (bwrap) is not installed", "Install the bubblewrap package with apt, dnf or conda.");
}

/** There is no --new-session: a Supervisor's job has no terminal, and must stay in its process group. */
export function bubblewrapCommand(bwrap: string, mounts: string[], network: boolean, command: string[]): string[] {
  const gpus = listFolder("/dev").filter((name) => /^(nvidia.*|dri|kfd|dxg)$/.test(name));
  return [
    ...[bwrap, "--unshare-all", ...(network ? ["--share-net"] : [])],
    ...["--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"],
    ...UNSET.flatMap((name) => ["--unsetenv", name]),
    ...["--dev", "/dev", ...gpus.flatMap((name) => ["--dev-bind-try", `/dev/${name}`, `/dev/${name}`])],
    ...[...mounts, "--proc", "/proc", "--remount-ro", "/"],
    ...["--", ...FIRST_PROCESS, ...command],
  ];
}

/** Throws unless a confined command that does nothing succeeds. */
export function tryOut(command: string[], env: Env): void {
  const { success, stderr } = Bun.spawnSync(command, { cwd: "/", env, timeout: 20_000 });
  if (success) return;
  const remedy =
    "It needs user namespaces: on Ubuntu 24.04 and later, give bwrap an AppArmor profile; in a container, allow them.";
  throw unavailable(stderr.toString().trim() || "bwrap failed and did not say why", remedy);
}
