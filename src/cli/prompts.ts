// What the commands on runs say on stderr.
import type { Damage } from "../system/errors";
import { flushOutput, printable, stderr } from "./output";

/** Anything but a yes is a no, and so is the end of the input. */
export async function confirm(question: string): Promise<boolean> {
  stderr.write(`${question} [y/N] `);
  await flushOutput();
  for await (const line of console) return /^y(es)?$/i.test(line.trim());
  stderr.line();
  return false;
}

const MOST_DAMAGE = 20;

export function printDamage(problems: Damage[]): void {
  for (const { path, message } of problems.slice(0, MOST_DAMAGE)) {
    stderr.line(printable(`problem: ${message.includes(path) ? message : `${path}: ${message}`}`));
  }
  if (problems.length > MOST_DAMAGE) stderr.line(`${problems.length - MOST_DAMAGE} more; --json lists them.`);
}
