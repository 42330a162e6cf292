// The processes of one job: its process group, and those that left the group but still carry the job's mark.
import { listFolder } from "../files";
import { processExists, processStatus } from "../ownership/liveness";
import { handles, isLauncher, type Member, mainHandlers, topmost } from "./handlers";
import { procFile } from "./proc";

/** The variable that marks a job's processes. `timeout`, `torchrun` and `setsid` all leave the group, but keep it. */
export const JOB_MARK = "TRIALBOOK_JOB";

function send(id: number, signal: NodeJS.Signals): void {
  try {
    process.kill(id, signal);
  } catch {
    // It ended by itself, or changed to a user that we may not signal.
  }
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
    const handlers = mainHandlers(this.scan() ?? [], signal);
    for (const { pid } of handlers) send(pid, signal);
    return handlers.length > 0;
  }

  /** The processes that will act on INT, if the job is led by such and by none that handles TERM. Otherwise none. */
  interruptible(): number[] {
    const all = this.scan() ?? [];
    const handlers = all.filter((member) => handles(member, "SIGINT") || handles(member, "SIGTERM"));
    if (topmost(handlers, all).some((member) => handles(member, "SIGTERM"))) return [];
    return mainHandlers(all, "SIGINT").map(({ pid }) => pid);
  }

  /** To all, as a terminal sends it. A launcher would pass it on, and a second one would break into the saving. */
  interrupt(): void {
    for (const member of this.scan() ?? []) if (!isLauncher(member)) send(member.pid, "SIGINT");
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
      return isMember ? [{ pid, parent: status.parent, inGroup }] : [];
    });
  }
}
