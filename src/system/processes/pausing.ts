// Ctrl-Z. Jobs are outside the group that the terminal signals, and would run on while we are stopped.
import type { Terminal } from "./terminal";

interface Pausable {
  outcome: Promise<unknown>;
  pause(): void;
  resume(): void;
}

const jobs = new Map<Pausable, Terminal | undefined>();

/** Returns when we are continued. */
function suspend(): void {
  for (const job of jobs.keys()) job.pause();
  // If a job had the terminal, the rest of our own group, such as a script that started us, has not heard yet.
  const wasLent = jobs.values().some((terminal) => terminal?.takeBack());
  process.off("SIGTSTP", suspend);
  process.kill(wasLent ? 0 : process.pid, "SIGTSTP");
  process.on("SIGTSTP", suspend);
  for (const job of jobs.keys()) job.resume();
}

export function pauseWithUs(job: Pausable, terminal: Terminal | undefined): void {
  if (!process.listeners("SIGTSTP").includes(suspend)) process.on("SIGTSTP", suspend);
  jobs.set(job, terminal);
  const forget = (): boolean => jobs.delete(job);
  job.outcome.then(forget, forget);
}
