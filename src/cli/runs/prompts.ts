// What the commands on runs say on stderr.
import type { Problem } from "../../system/errors";
import { flushOutput, printable, stderr } from "../output";

/** Anything but a yes is a no, and so is the end of the input. */
export async function confirm(question: string): Promise<boolean> {
  stderr.write(`${question} [y/N] `);
  await flushOutput();
  for await (const line of console) return /^y(es)?$/i.test(line.trim());
  stderr.line();
  return false;
}

const MOST_PROBLEMS = 20;

export function printProblems(problems: Problem[]): void {
  for (const { path, message } of problems.slice(0, MOST_PROBLEMS)) {
    stderr.line(printable(`problem: ${message.includes(path) ? message : `${path}: ${message}`}`));
  }
  if (problems.length > MOST_PROBLEMS) stderr.line(`${problems.length - MOST_PROBLEMS} more; --json lists them.`);
}
