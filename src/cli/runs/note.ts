import type { Command } from "commander";
import { runId } from "../../app/input";
import { perform } from "../../app/operation";
import { changeNotes, showNotes } from "../../app/runs/notes";
import { readNoteText } from "../../runs/run/notes";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stdout } from "../output";

export function define(command: Command): void {
  withExamples(withPlaces(command), 'trialbook note 01JD4R8T2M9X "Diverged after the warm-up"')
    .argument("<run>", runId.description)
    .argument("[text]", 'the note that replaces the present one; - reads it from stdin, and "" clears it')
    .option("--json", "print what GET /api/v1/runs/:id/notes returns")
    .action(async (id: string, typed: string | undefined, { json }: { json?: boolean }) => {
      const caller = new CommandCaller(command);
      const note = typed === "-" ? await readNoteText(Bun.stdin.stream()) : typed;
      const notes = await (note === undefined
        ? perform(showNotes, caller, { id })
        : perform(changeNotes, caller, { id, note }));
      if (json) printJson(notes);
      else if (notes.note) stdout.line(notes.note.split("\n").map(printable).join("\n"));
    });
}
