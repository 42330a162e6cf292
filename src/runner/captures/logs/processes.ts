// Watches the processes that could be writing a log: the run's own, and others on this machine.

import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { isInside } from "../../../system/files";
import { processStatus } from "../../../system/ownership/liveness";
import { procFile } from "../../../system/processes/proc";
import { pathInWord } from "../../process/run-folders";

export interface Watched {
  pid: number;
  /** Of this run; of another run; a Python that is in no run; or any other that works in the folder. */
  role: "ours" | "run" | "python" | "bystander";
  cwd: string;
  /** The words of its command, as paths. */
  named: string[];
  /** The times between which it wrote to anything. */
  spans: [from: number, to: number][];
  /** Its count of writes. */
  writes: string;
}

/** A new process may yet change its program or its folder, so it is looked at afresh for this long. */
const YOUNG_MS = 2000;
/** A file's time is taken from a clock that lags by up to this much. */
export const FILE_CLOCK_MS = 11;
const MOST_SPANS = 1000;
const OWNER_MAY_WRITE = 0o200;

function orElse<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const pidsNow = (): number[] =>
  orElse(() => readdirSync("/proc"), [])
    .map(Number)
    .filter(Boolean);

/** The files that it has open for writing. */
export function filesHeldBy(pid: number): string[] {
  return orElse(() => readdirSync(`/proc/${pid}/fd`), []).flatMap((fd) => {
    const link = `/proc/${pid}/fd/${fd}`;
    const path = orElse(() => readlinkSync(link), "");
    return path.startsWith("/") && orElse(() => lstatSync(link).mode, 0) & OWNER_MAY_WRITE ? [path] : [];
  });
}

export class ProcessWatch {
  readonly live = new Map<number, Watched>();
  private ended: Watched[] = [];
  /** By pid, when it was first seen. */
  private firstSeen = new Map<number, number>();
  private readonly ancestors = new Set<number>();
  private lookedAt = 0;

  constructor(
    private readonly runId: string,
    private readonly cwd: string,
  ) {
    for (let pid = process.pid; pid > 0; pid = processStatus(pid)?.parent ?? 0) this.ancestors.add(pid);
    this.look();
  }

  /** Those that have ended too. */
  all(): Watched[] {
    return [...this.live.values(), ...this.ended];
  }

  /** Whether it may have written something at that time. */
  wroteAt({ spans }: Watched, time: number): boolean {
    return spans.some(([from, to]) => from - FILE_CLOCK_MS <= time && time <= to);
  }

  look(): void {
    const [before, now] = [this.lookedAt, Date.now()];
    const firstSeen = new Map(pidsNow().map((pid) => [pid, this.firstSeen.get(pid) ?? (before && now)]));
    for (const [pid, since] of firstSeen) {
      if (pid !== process.pid && (before === 0 || before - since < YOUNG_MS)) this.examine(pid, before === 0);
    }
    for (const watched of this.live.values()) {
      const isThere = firstSeen.has(watched.pid);
      const writes = isThere ? writesOf(watched.pid) : undefined;
      if (writes !== watched.writes) addSpan(watched, before, Date.now());
      if (writes === undefined) {
        this.live.delete(watched.pid);
        this.ended.push(watched);
      } else watched.writes = writes;
    }
    this.ended = this.ended.slice(-MOST_SPANS);
    this.firstSeen = firstSeen;
    this.lookedAt = now;
  }

  private examine(pid: number, isAtStart: boolean): void {
    const cwd = orElse(() => readlinkSync(`/proc/${pid}/cwd`), "");
    const known = this.live.get(pid);
    if (cwd === "") return;
    const words = Buffer.from(procFile(`${pid}/cmdline`), "latin1")
      .toString()
      .split("\0")
      .slice(1)
      .filter(Boolean);
    const role = known?.role === "ours" ? known.role : this.roleOf(pid, cwd);
    if (!role) return;
    const named = words.map((word) => pathInWord(cwd, word));
    const fresh = { pid, spans: [], writes: isAtStart ? writesOf(pid) : "" };
    this.live.set(pid, Object.assign(known ?? fresh, { role, cwd, named }));
  }

  private roleOf(pid: number, cwd: string): Watched["role"] | undefined {
    const isAround = cwd !== "/" && (isInside(cwd, this.cwd) || isInside(this.cwd, cwd));
    const program = orElse(() => readlinkSync(`/proc/${pid}/exe`), "");
    if (this.ancestors.has(pid)) return isInside(this.cwd, cwd) ? "bystander" : undefined;
    const run = /(?:^|\0)ADB_RUN_ID=(\w+)/.exec(procFile(`${pid}/environ`))?.[1];
    if (run === this.runId || this.live.get(processStatus(pid)?.parent ?? 0)?.role === "ours") return "ours";
    if (run !== undefined && run !== process.env.ADB_RUN_ID) return "run";
    if (program === process.execPath) return undefined;
    if (/python[^/]*$/.test(program)) return "python";
    return isAround ? "bystander" : undefined;
  }
}

/** It includes the writes of children that have ended. */
function writesOf(pid: number): string {
  return /^syscw: (\d+)/m.exec(procFile(`${pid}/io`))?.[1] ?? String(performance.now());
}

function addSpan({ spans }: Watched, from: number, to: number): void {
  const last = spans.at(-1);
  if (last && last[1] >= from) last[1] = to;
  else if (spans.push([from, to]) > MOST_SPANS) spans.shift();
}
