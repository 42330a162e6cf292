// A gate's result in the terminal, and as the exit code.
import { type Caller, perform } from "../../app/operation";
import { showGate } from "../../app/steering/show-gate";
import { gateHeadline, gateMarkdown, gateRows } from "../../query/gate/words";
import { printable, printJson, stdout, table } from "../output";

export interface GateFlags {
  json?: boolean;
  format?: "md";
}

const EXIT_CODES = { "no worse": 0, worse: 1, undecided: 3 };
const COLOURS = { "no worse": "green", worse: "red", undecided: "yellow" } as const;

export async function gateExitCode(caller: Caller, id: string): Promise<number> {
  return EXIT_CODES[(await perform(showGate, caller, { id })).outcome];
}

export async function printGate(caller: Caller, id: string, { json, format }: GateFlags): Promise<void> {
  const result = await perform(showGate, caller, { id });
  process.exitCode = EXIT_CODES[result.outcome];
  if (json) return printJson(result);
  if (format) return stdout.write(gateMarkdown(result));
  const rows = gateRows(result);
  if (rows.length > 0) stdout.line(table(rows.map((cells) => cells.map(printable))));
  stdout.line(`${stdout.paint(COLOURS[result.outcome], printable(gateHeadline(result)))} ${printable(result.reason)}`);
  for (const note of result.notes) stdout.line(`Note: ${printable(note)}`);
}
