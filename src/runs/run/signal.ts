// The signal that ended a run, where it was not we who sent it.
import { constants } from "node:os";
import type { RunRecord } from "./record";

const CAUSES: Partial<Record<string, string>> = {
  SIGKILL: "often out of memory",
  SIGSEGV: "a segmentation fault",
  SIGBUS: "often too little shared memory",
  SIGABRT: "the program aborted",
  SIGILL: "an instruction that this processor lacks",
  SIGFPE: "an arithmetic fault",
  SIGXCPU: "over its limit of processor time",
  SIGXFSZ: "over its limit of file size",
  SIGPIPE: "the reader of its output had gone",
  SIGTERM: "sent by another program",
};

/** A shell exits with 128 plus the number of the signal that ended its last command. */
function signalBehind(exitCode: number): string | undefined {
  return Object.keys(CAUSES).find((name) => 128 + constants.signals[name as NodeJS.Signals] === exitCode);
}

const named = (signal: string): string => (CAUSES[signal] ? `${signal}, ${CAUSES[signal]}` : signal);

/** The reason of a run whose workload ended, not at our request, with that code or by that signal. */
export function reasonOfExit(exitCode: number, signal: string | null): string {
  if (signal) return `ended by ${named(signal)}`;
  const behind = signalBehind(exitCode);
  return `exit code ${exitCode}${behind ? `: ${named(behind)}` : ""}`;
}

/** From the reason, which the records of every release have. */
export function foreignSignal({ reason }: Partial<RunRecord>): string | undefined {
  const [, signal, code] = /^(?:ended by (SIG\w+)|exit code (\d+))/.exec(reason ?? "") ?? [];
  return code ? signalBehind(Number(code)) : signal;
}
