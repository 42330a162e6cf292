// Printing an export as it is made.
import { type Command, Option } from "commander";
import type { z } from "zod";
import { runId } from "../../app/input";
import { type Operation, perform } from "../../app/operation";
import type { Download } from "../../app/reply";
import { withPlaces } from "../command";
import { flushOutput, stdout } from "../output";
import { printDamage } from "../prompts";
import { IndexedCommandCaller } from "./indexed-caller";

export async function printDownload({ text }: Download): Promise<void> {
  for await (const piece of typeof text === "string" ? [text] : text) {
    // Each piece is made while the one before it is written.
    await flushOutput();
    if (stdout.isClosed) break;
    stdout.write(piece);
  }
  await flushOutput();
}

/** A command that prints the rows of one run, or of those that match a filter. */
export function defineRows(
  command: Command,
  rows: Operation<z.ZodObject, Download>,
  input: () => Record<string, unknown>,
): void {
  withPlaces(command)
    .argument("[run]", `${runId.description} (default: all that --where matches)`)
    .addOption(new Option("--csv", "print CSV, which is the default").conflicts("json"))
    .option("--json", `print what GET /api/v1/${command.name()} returns`)
    .action(async (id: string | undefined, flags: { json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const reply = await perform(rows, caller, { ...input(), id, format: flags.json ? "json" : "csv" });
      await printDownload(reply);
      printDamage(reply.problems);
    });
}
