import type { Command } from "commander";
import { perform } from "../../app/operation";
import { deleteRuns } from "../../app/runs/remove";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printJson, stdout } from "../output";
import { confirm } from "../prompts";
import { IndexedCommandCaller } from "./indexed-caller";

async function ask(question: string): Promise<void> {
  if (!(await confirm(question)))
    throw new TrialbookError("conflict", "nothing was removed", "Answer y, or pass --yes.");
}

export function define(command: Command): void {
  const input = addFlags(command, deleteRuns.input, { where: "--where <filter>", yes: "-y, --yes" });
  withExamples(withPlaces(command), "trialbook rm 01JD4R8T2M9X", `trialbook rm --where "state = 'failed'"`)
    .argument("[runs...]", deleteRuns.input.shape.ids.description)
    .option("--json", "print the ids that were removed, as JSON")
    .action(async (ids: string[], { json }: { json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      caller.ask = ask;
      const reply = await perform(deleteRuns, caller, { ids, ...input() });
      if (json) printJson(reply);
      else stdout.line(`Removed ${plural(reply.removed.length, "run")}.`);
    });
}
