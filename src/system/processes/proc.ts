// What /proc says of a process.
import { readFileSync } from "node:fs";
import { processExists, processStatus } from "../ownership/liveness";

/** Empty for a process that has ended, or is another user's. */
export function procFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return "";
  }
}

/** True from its exit on, whether or not we have heard of that yet. */
export function hasEnded(pid: number): boolean {
  return processStatus(pid)?.zombie ?? !processExists(pid);
}

/** The kernel's count of resident pages lags by up to about this much. */
const RSS_SLACK_BYTES = 4 << 20;

/** The most memory that a child started now could owe to us. 0 where there is no /proc. */
export function ownPeakBytes(): number {
  const kibibytes = /^VmHWM:\s*(\d+)/m.exec(procFile("self/status"))?.[1];
  return kibibytes ? Number(kibibytes) * 1024 + RSS_SLACK_BYTES : 0;
}
