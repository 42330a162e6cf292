import type { Command } from "commander";
import { findRun } from "../../runs/find";
import { editNotes, readNotes, readNoteText } from "../../runs/run/notes";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stdout } from "../output";
import { homeOf } from "../places";

export function define(command: Command): void {
  withExamples(withPlaces(command), 'trialbook note 01JD4R8T2M9X "Diverged after the warm-up"')
    .argument("<run>", "a run's id, or the start of it")
    .argument("[text]", 'the note that replaces the present one; - reads it from stdin, and "" clears it')
    .option("--json", "print what GET /api/v1/runs/:id/notes returns")
    .action(async (id: string, text: string | undefined, { json }: { json?: boolean }) => {
      const home = homeOf(command);
      const run = findRun(home, id);
      const note = text === "-" ? await readNoteText(Bun.stdin.stream()) : text;
      const notes = note === undefined ? readNotes(home.runDir(run)) : editNotes(home, run, { note });
      if (json) printJson(notes);
      else if (notes.note) stdout.line(notes.note.split("\n").map(printable).join("\n"));
    });
}
