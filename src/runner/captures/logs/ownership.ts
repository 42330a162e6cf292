// Whose a new log is. Other runs, and scripts that are in no run, may write beside this one.

import { type Stats, statfsSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname } from "node:path";
import { isInside } from "../../../system/files";
import { filesHeldBy, type ProcessWatch, type Watched } from "./processes";

/** `perhaps copied`: no other could have logged it, but one could have copied it there. */
export type LogOwner = "ours" | "perhaps copied" | "theirs" | "unknown";

/** What a run has Inspect put in the names of its logs. */
export const markOf = (runId: string): string => `trialbook-${runId}`;
const MARK = /trialbook-[0-9A-Z]{26}/;

/** NFS, SMB and its successors, Lustre, GPFS, Ceph, BeeGFS, AFS, PanFS, Weka, and FUSE, as `statfs` gives them. */
const SHARED_DISKS = new Set([
  0x6969, 0x517b, 0xfe534d42, 0xff534d42, 0x0bd00bd0, 0x47504653, 0x00c36400, 0x19830326, 0x5346414f, 0xaad7aaea,
  0x18031977, 0x65735546,
]);

/** TensorBoard's writers name a file after the time, the machine and, but for tensorboardX, the process. */
function writerInName(path: string): { isHere: boolean; pid?: number } {
  const [, rest = ""] = /tfevents\.\d+\.(.*)/.exec(basename(path)) ?? [];
  const isHere = rest.startsWith(hostname()) && !/^[a-z\d]/i.test(rest.slice(hostname().length));
  const pid = isHere ? /^\.(\d+)\.\d/.exec(rest.slice(hostname().length))?.[1] : undefined;
  return { isHere, pid: pid === undefined ? undefined : Number(pid) };
}

/** How closely one of these commands names the place of the file. */
function closeness(processes: Watched[], path: string): number {
  const named = processes.flatMap(({ named, cwd }) =>
    named.filter((one) => isInside(one, path) && !isInside(one, cwd)),
  );
  return Math.max(0, ...named.map(({ length }) => length));
}

/** The surest sign comes first. `cwd` is the run's working folder. */
export function ownerOfLog(path: string, stats: Stats, runId: string, cwd: string, watch: ProcessWatch): LogOwner {
  if (path.includes(runId)) return "ours";
  if (MARK.test(basename(path))) return "theirs";
  const all = watch.all();
  const { isHere, pid } = writerInName(path);
  const writer =
    all.find((one) => one.pid === pid) ?? watch.live.values().find((one) => filesHeldBy(one.pid).includes(path));
  if (writer) return writer.role === "ours" ? "ours" : "theirs";
  // Another user's processes cannot be watched. A container may well write as root.
  if (stats.uid !== 0 && stats.uid !== process.getuid?.()) return "unknown";
  if (!isHere && SHARED_DISKS.has(statfsSync(dirname(path)).type >>> 0)) return "unknown";

  const ours = all.filter(({ role }) => role === "ours");
  const couldHave = (one: Watched): boolean =>
    (one.cwd !== "/" && isInside(one.cwd, path)) ||
    isInside(cwd, one.cwd) ||
    closeness([one], path) > 0 ||
    (one.role === "run" && !isInside(cwd, path));
  const others = all.filter((one) => one.role !== "ours" && watch.wroteAt(one, stats.mtimeMs) && couldHave(one));
  const rivals = others.filter(({ role }) => role !== "bystander");
  const lead = closeness(ours, path) - closeness(rivals, path);
  if (lead !== 0) return lead > 0 ? "ours" : "theirs";
  if (rivals.length > 0) return "unknown";
  return others.length > 0 ? "perhaps copied" : "ours";
}
