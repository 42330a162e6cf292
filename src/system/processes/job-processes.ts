// The processes of one job: its process group, and those that left the group but still carry the job's mark.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { listFolder } from "../files";
import { processExists, processStatus } from "../ownership/liveness";

/** The variable that marks a job's processes. `timeout`, `torchrun` and `setsid` all leave the group, but keep it. */
export const JOB_MARK = "TRIALBOOK_JOB";

function send(id: number, signal: NodeJS.Signals): void {
  try {
    process.kill(id, signal);
  } catch {
    // It ended by itself, or changed to a user that we may not signal.
  }
}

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

function handles(pid: number, signal: NodeJS.Signals): boolean {
  const caught = BigInt(`0x${/^SigCgt:\s*(\w+)/m.exec(procFile(`${pid}/status`))?.[1] ?? 0}`);
  return (caught >> BigInt(constants.signals[signal] - 1)) % 2n === 1n;
}

const EXEC_WAIT_MS = 50;

/** While a process changes its program, /proc shows it with no variables. */
function environmentOf(pid: number): string {
  for (let waited = 0; waited < EXEC_WAIT_MS; waited++) {
    const variables = procFile(`${pid}/environ`);
    if (variables || !processStatus(pid)?.hasEnvironment) return variables;
    Bun.sleepSync(1);
  }
  return "";
}

function newestPid(): number {
  return Number(procFile("loadavg").split(" ")[4]);
}

/** No system goes through all its pids in this time. */
const YOUNG_MS = 250;
const FEW_PIDS = 100;

/** Empty unless they are few. */
function pidsBetween(first: number, last: number): number[] {
  const count = last - first + 1;
  return count <= FEW_PIDS ? Array.from({ length: count }, (_, index) => first + index) : [];
}

interface Member {
  pid: number;
  inGroup: boolean;
}

export class JobProcesses {
  private readonly startedAt = performance.now();

  constructor(
    private readonly group: number,
    private readonly mark: string,
  ) {}

  anyAlive(): boolean {
    const all = this.scan();
    return all ? all.length > 0 : processExists(-this.group);
  }

  signal(signal: NodeJS.Signals): void {
    const strays = (this.scan() ?? []).filter(({ inGroup }) => !inGroup).map(({ pid }) => pid);
    for (const id of [-this.group, ...strays]) send(id, signal);
  }

  signalHandlers(signal: NodeJS.Signals): boolean {
    const handlers = (this.scan() ?? []).filter(({ pid }) => handles(pid, signal));
    for (const { pid } of handlers) send(pid, signal);
    return handlers.length > 0;
  }

  /** The live members, zombies aside. Undefined where there is no /proc. */
  private scan(): Member[] | undefined {
    const newest = newestPid();
    // A young job's pids lie between its own and the newest, which spares short jobs a look at every process.
    const few = performance.now() - this.startedAt < YOUNG_MS ? pidsBetween(this.group, newest) : [];
    const pids = few.length > 0 ? few : listFolder("/proc").map(Number).filter(Number.isInteger);
    if (pids.length === 0) return undefined;
    const members = this.membersAmong(pids);
    // The last one may have forked and exited meanwhile, as a daemon does.
    return members.length > 0 ? members : this.membersAmong(pidsBetween(newest + 1, newestPid()));
  }

  private membersAmong(pids: number[]): Member[] {
    return pids.flatMap((pid) => {
      const status = processStatus(pid);
      if (!status || status.zombie) return [];
      const inGroup = status.group === this.group;
      const isMember = inGroup || (status.hasEnvironment && environmentOf(pid).includes(`${JOB_MARK}=${this.mark}\0`));
      return isMember ? [{ pid, inGroup }] : [];
    });
  }
}
