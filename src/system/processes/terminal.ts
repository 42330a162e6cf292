// Shares our terminal with one job, as a shell does. The job has a process group of its own in our session, so it can
// open /dev/tty, while Ctrl-C and Ctrl-Z still come to us. Once it tries to read the terminal, it is made the foreground.
import { dlopen, ptr } from "bun:ffi";
import { closeSync, openSync } from "node:fs";
import { constants } from "node:os";
import { join as shellJoin } from "shlex";
import { selfCommand } from "../self";

const [SIG_DFL, SIG_IGN] = [0, 1];
/** Bun ignores the first two, and a shell has what it starts with `&` ignore the third. A new program would go on so. */
const IGNORED = ["SIGPIPE", "SIGXFSZ", "SIGINT"] as const;

interface JobControl {
  execv(file: Uint8Array, argv: BigUint64Array): number;
  getpgrp(): number;
  setpgid(pid: number, group: number): number;
  tcgetpgrp(fd: number): number;
  tcsetpgrp(fd: number, group: number): number;
  signal(signal: number, action: number): unknown;
}

/** Bun has none of these calls. */
function jobControl(): JobControl {
  return dlopen("libc.so.6", {
    execv: { args: ["ptr", "ptr"], returns: "i32" },
    getpgrp: { returns: "i32" },
    setpgid: { args: ["i32", "i32"], returns: "i32" },
    tcgetpgrp: { args: ["i32"], returns: "i32" },
    tcsetpgrp: { args: ["i32", "i32"], returns: "i32" },
    signal: { args: ["i32", "usize"], returns: "usize" },
  }).symbols;
}

/** Turns this process into `command`. A `leader` leads a new process group. */
export function become(command: string[], leader: boolean): void {
  const system = jobControl();
  if (leader) system.setpgid(0, 0);
  for (const name of IGNORED) system.signal(constants.signals[name], SIG_DFL);
  // process.execve would close the watchdog's descriptor.
  const words = command.map((word) => Buffer.from(`${word}\0`));
  system.execv(words[0] as Buffer, BigUint64Array.from([...words.map((word) => BigInt(ptr(word))), 0n]));
  throw new Error(`could not start ${words[0]}`);
}

const { SIGINT, SIGTSTP, SIGTTIN, SIGTTOU } = constants.signals;

/**
 * Stays in the job's group, and tells the runner, `$0`, what the terminal sends there. It closes its output once its
 * traps are set. They go by number, so that it is not taken for a handler of the job's.
 */
const LISTEN = `trap 'kill -USR2 $0' ${SIGINT}; trap 'kill -TSTP $0' ${SIGTSTP}; trap 'kill -URG $0' ${SIGTTIN} ${SIGTTOU}
exec >/dev/null 2>&1
PATH=$PATH:/usr/bin:/bin sleep 2147483647 &
while kill -0 $!; do wait $!; done`;

/** How often a job may ask for a terminal that we do not have either. */
const ASK_AGAIN_MS = 100;

export interface TerminalUser {
  /** Its process group. */
  pid: number;
  resume(): void;
  /** Ctrl-C was typed while it was the foreground, so it has had its INT. */
  hearInterrupt(): void;
}

export class Terminal implements Disposable {
  private user: TerminalUser | undefined;
  private readonly listeners = { SIGURG: () => this.lend(), SIGUSR2: () => this.user?.hearInterrupt() };

  private constructor(
    private readonly fd: number,
    private readonly system: JobControl,
  ) {
    for (const [name, listener] of Object.entries(this.listeners)) process.on(name, listener);
  }

  /** Undefined if we have no terminal, or this is not Linux with glibc. */
  static open(): Terminal | undefined {
    let fd: number | undefined;
    try {
      fd = openSync("/dev/tty", "r");
      return new Terminal(fd, jobControl());
    } catch {
      if (fd !== undefined) closeSync(fd);
      return undefined;
    }
  }

  /** What to spawn in place of `[...start, ...command]`, where `start` is a shell that turns into the rest. */
  wrap(start: string[], command: string[]): string[] {
    const self = [...selfCommand(), "become"];
    const listener = shellJoin([...self, "--", "/bin/sh", "-c", LISTEN, String(process.pid)]);
    // The listener is left an orphan, since the job may wait for all its children.
    const listenAndExec = ["/bin/sh", "-c", `: "$(${listener} &)"; exec "$@"`, "trialbook"];
    return [...self, "--leader", "--", ...start, ...listenAndExec, ...command];
  }

  share(user: TerminalUser): void {
    this.user = user;
  }

  /** True if the job had it. */
  takeBack(): boolean {
    if (this.system.tcgetpgrp(this.fd) !== this.user?.pid) return false;
    this.system.signal(SIGTTOU, SIG_IGN);
    this.system.tcsetpgrp(this.fd, this.system.getpgrp());
    this.system.signal(SIGTTOU, SIG_DFL);
    return true;
  }

  /** The listeners stay, since a late USR2 would end us. */
  [Symbol.dispose](): void {
    this.takeBack();
    this.user = undefined;
    closeSync(this.fd);
  }

  private lend(): void {
    const { user, system, fd } = this;
    if (!user) return;
    const foreground = system.tcgetpgrp(fd);
    if (foreground === system.getpgrp()) system.tcsetpgrp(fd, user.pid);
    if (foreground === system.getpgrp() || foreground === user.pid) {
      user.resume();
      return;
    }
    // We are in the background, and so stop as the job would have without us.
    process.kill(0, "SIGTTIN");
    setTimeout(() => user.resume(), ASK_AGAIN_MS);
  }
}
