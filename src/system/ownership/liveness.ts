// Whether the process that owns a record is still there.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { errno } from "../errors";

/** Names one process for all time: a pid alone may be reused, or mean something else in another namespace. */
export interface Owner {
  host: string;
  boot_id: string | null;
  pid_namespace: string | null;
  pid: number;
  /** When the process started, in clock ticks since boot. Null where there is no /proc. */
  process_start: string | null;
}

export type Presence = "alive" | "gone" | "unknown";

function orNull(read: () => string): string | null {
  try {
    return read().trim();
  } catch {
    return null;
  }
}

export interface ProcessStatus {
  zombie: boolean;
  parent: number;
  group: number;
  start: string;
  /** Whether it has variables that we may read, or is inside exec and about to have them. */
  hasEnvironment: boolean;
}

/** Null if the process is gone or hidden, or the system has no /proc. */
export function processStatus(pid: number): ProcessStatus | null {
  const stat = orNull(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  if (stat === null) return null;
  // The command's name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // The start of the code is set last in exec, and shown as 1 for another user's process.
  const [memory, codeStart, envStart, envEnd] = [fields[20], fields[23], fields[47], fields[48]];
  return {
    zombie: fields[0] === "Z" || fields[0] === "X",
    parent: Number(fields[1]),
    group: Number(fields[2]),
    start: fields[19] as string,
    hasEnvironment: memory !== "0" && (codeStart === "0" || envStart !== envEnd),
  };
}

/** Whether a process, or with a negative id a process group, exists. Sends no signal. */
export function processExists(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return errno(error) === "EPERM";
  }
}

let machine: Omit<Owner, "pid" | "process_start"> | undefined;

function thisMachine(): NonNullable<typeof machine> {
  machine ??= {
    host: hostname(),
    boot_id: orNull(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8")),
    pid_namespace: orNull(() => readlinkSync("/proc/self/ns/pid")),
  };
  return machine;
}

export function ownerOf(pid: number = process.pid): Owner {
  return { ...thisMachine(), pid, process_start: processStatus(pid)?.start ?? null };
}

/** "unknown" unless it can be proved: the owner is on another machine or boot, in another namespace, or hidden. */
export function presence(owner: Owner): Presence {
  const here = thisMachine();
  // A host name is not unique, so another boot id may be a namesake that is up, and not this machine rebooted.
  const visible =
    owner.host === here.host && owner.boot_id === here.boot_id && owner.pid_namespace === here.pid_namespace;
  if (!visible || !Number.isInteger(owner.pid) || owner.pid <= 0) return "unknown";
  if (!processExists(owner.pid)) return "gone";
  const status = processStatus(owner.pid);
  if (status === null || owner.process_start === null) return "unknown";
  return status.zombie || status.start !== owner.process_start ? "gone" : "alive";
}

/** A namesake of this machine that is up would have given a heartbeat since we started. */
function endedWithLastBoot({ host, boot_id }: Owner, heartbeatMs: number): boolean {
  const here = thisMachine();
  return host === here.host && boot_id !== here.boot_id && heartbeatMs < Date.now() - uptime() * 1000;
}

/**
 * The one rule for runs, batches and searches: ask the system about the owner, and trust the heartbeat only where the
 * system cannot say. Another tool's record may name a bare pid, which can prove that its owner is gone and no more.
 */
export function isAlive(owner: Owner | number | undefined, heartbeatMs: number, staleAfterMs: number): boolean {
  if (typeof owner === "number" && !(owner > 0 && processExists(owner))) return false;
  if (typeof owner === "object" && endedWithLastBoot(owner, heartbeatMs)) return false;
  const found = typeof owner === "object" ? presence(owner) : "unknown";
  return found === "unknown" ? Date.now() - heartbeatMs <= staleAfterMs : found === "alive";
}
