// The processes of one job: its process group, and those that left the group but still carry the job's mark.
import { readFileSync } from "node:fs";
import { listFolder } from "./files";
import { processExists, processStatus } from "./liveness";

/** The variable that marks a job's processes. `timeout`, `torchrun` and `setsid` all leave the group, but keep it. */
export const JOB_MARK = "TRIALBOOK_JOB";

export class JobProcesses {
  constructor(
    private readonly group: number,
    private readonly mark: string,
  ) {}

  /** Cheap, but blind to processes that left the group. */
  groupExists(): boolean {
    return processExists(-this.group);
  }

  anyAlive(): boolean {
    const all = this.scan();
    return all ? all.length > 0 : this.groupExists();
  }

  signal(signal: NodeJS.Signals): void {
    const strays = (this.scan() ?? []).filter(({ inGroup }) => !inGroup).map(({ pid }) => pid);
    for (const id of [-this.group, ...strays]) {
      try {
        process.kill(id, signal);
      } catch {
        // It ended by itself, or changed to a user that we may not signal.
      }
    }
  }

  /** The live members, zombies aside. Undefined where there is no /proc. */
  private scan(): { pid: number; inGroup: boolean }[] | undefined {
    const pids = listFolder("/proc").map(Number).filter(Number.isInteger);
    if (pids.length === 0) return undefined;
    return pids.flatMap((pid) => {
      const status = processStatus(pid);
      if (!status || status.zombie) return [];
      const inGroup = status.group === this.group;
      return inGroup || this.isMarked(pid) ? [{ pid, inGroup }] : [];
    });
  }

  private isMarked(pid: number): boolean {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(`${JOB_MARK}=${this.mark}\0`);
    } catch {
      return false;
    }
  }
}
