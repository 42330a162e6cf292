import type { Command } from "commander";
import { perform } from "../../app/operation";
import { type Waited, waitForEnd } from "../../app/running/wait";
import { countsText } from "../../runs/batch/summary";
import { formatPairs, shortId } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { paintState, printable, printJson, stderr, stdout } from "../output";

/** As `timeout` exits. */
const TIMED_OUT = 124;

function outcomeLine(waited: Waited): string {
  const state = paintState(stdout, waited.state);
  if (waited.kind === "search") return `Search ${printable(waited.id)} ${state}`;
  if (waited.kind === "batch")
    return `Batch ${shortId(waited.id)} ${state}: ${countsText(waited) || "no runs"}${waited.steering?.reason ? `. ${printable(waited.steering.reason)}` : ""}`;
  const details = `${waited.reason ? ` (${waited.reason})` : ""}  ${formatPairs(waited.summary ?? {})}`;
  return `Run ${shortId(waited.id)} ${state}${printable(details).trimEnd()}`;
}

export function define(command: Command): void {
  const input = addFlags(command, waitForEnd.input, { timeout: "--timeout <time>" });
  withExamples(withPlaces(command), "trialbook wait latest --timeout 2h")
    .argument("<id>", waitForEnd.input.shape.id.description)
    .option("--json", "print the outcome as JSON")
    .addHelpText("after", "\nExits with 0 if all of it completed, 1 if not, and 124 at the timeout.")
    .action(async (id: string, { json }: { json?: boolean }) => {
      const waited = await perform(waitForEnd, new CommandCaller(command), { id, ...input() });
      if (json) printJson(waited);
      else stdout.line(outcomeLine(waited));
      if (waited.timed_out) stderr.line("The time ran out. The work goes on; wait again, or stop it.");
      process.exitCode = waited.timed_out ? TIMED_OUT : waited.ok ? 0 : 1;
    });
}
