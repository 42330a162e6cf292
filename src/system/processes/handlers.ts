// Which of a job's processes really handle a signal. The system's own mask says too much: shells catch signals to tidy
// up, launchers catch them to pass them on, and forked workers inherit their parent's handlers.
import { statSync } from "node:fs";
import { constants } from "node:os";
import { procFile } from "./proc";

export interface Member {
  pid: number;
  parent: number;
  inGroup: boolean;
}

const SHELLS = /^(sh|bash|dash|ash|zsh|ksh|mksh|fish|busybox)$/;
const LAUNCHERS = /^(uv|uvx|pixi|timeout|tini|dumb-init|catatonit|micromamba|mamba|just|direnv)$/;
/** Where bash and dash keep their script open. */
const SCRIPT_FDS = [255, 10];

/** From the command line, where a script that is run by its `#!` line has its interpreter's name. */
function programOf(pid: number): string {
  return procFile(`${pid}/cmdline`).split("\0")[0]?.split("/").at(-1) ?? "";
}

function catches(pid: number, signal: NodeJS.Signals): boolean {
  const caught = BigInt(`0x${/^SigCgt:\s*(\w+)/m.exec(procFile(`${pid}/status`))?.[1] ?? 0}`);
  return (caught >> BigInt(constants.signals[signal] - 1)) % 2n === 1n;
}

function scriptOf(pid: number): string {
  const isFile = (path: string): boolean => {
    try {
      return statSync(`/proc/${path}`).isFile();
    } catch {
      return false;
    }
  };
  return [`${pid}/cmdline`, ...SCRIPT_FDS.map((fd) => `${pid}/fd/${fd}`).filter(isFile)].map(procFile).join("\n");
}

/** A shell catches INT by itself, and bash with `trap … EXIT` catches every deadly signal. Then only its script tells. */
function shellTraps(pid: number, signal: NodeJS.Signals): boolean {
  if (signal !== "SIGINT" && !catches(pid, "SIGVTALRM")) return true;
  return new RegExp(String.raw`^[^#\n]*\btrap\b.*[ \t](SIG)?${signal.slice(3)}\b`, "im").test(scriptOf(pid));
}

const isShell = ({ pid }: Member): boolean => SHELLS.test(programOf(pid));

export const isLauncher = ({ pid }: Member): boolean => LAUNCHERS.test(programOf(pid));

export function handles(member: Member, signal: NodeJS.Signals): boolean {
  return catches(member.pid, signal) && !isLauncher(member) && (!isShell(member) || shellTraps(member.pid, signal));
}

/** Those of `chosen` that descend from no other of them. */
export function topmost(chosen: Member[], all: Member[]): Member[] {
  const parents = new Map(all.map(({ pid, parent }) => [pid, parent]));
  const pids = new Set(chosen.map(({ pid }) => pid));
  const isBelow = (parent: number | undefined): boolean =>
    parent !== undefined && (pids.has(parent) || isBelow(parents.get(parent)));
  return chosen.filter(({ parent }) => !isBelow(parent));
}

/** Who should get a signal that asks the job to save its work. A shell's trap counts only where no program has a handler. */
export function mainHandlers(all: Member[], signal: NodeJS.Signals): Member[] {
  const handlers = all.filter((member) => handles(member, signal));
  const programs = handlers.filter((member) => !isShell(member));
  return topmost(programs.length > 0 ? programs : handlers, all);
}
