import type { Command } from "commander";
import { runId } from "../../app/input";
import { perform } from "../../app/operation";
import { changeNotes, showNotes } from "../../app/runs/notes";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stdout } from "../output";

export function define(command: Command): void {
  const input = addFlags(command, changeNotes.input, { remove: "--remove <tag>" });
  withExamples(withPlaces(command), "trialbook tag 01JD4R8T2M9X baseline paper --remove draft")
    .argument("<run>", runId.description)
    .argument("[tags...]", "tags to add")
    .option("--json", "print what GET /api/v1/runs/:id/notes returns")
    .action(async (id: string, add: string[], { remove, json }: { remove?: string[]; json?: boolean }) => {
      const caller = new CommandCaller(command);
      const notes = await (add.length > 0 || remove
        ? perform(changeNotes, caller, { id, add, ...input() })
        : perform(showNotes, caller, { id }));
      if (json) printJson(notes);
      else for (const tag of notes.tags) stdout.line(printable(tag));
    });
}
