import type { Command } from "commander";
import { findRun } from "../../runs/find";
import { editNotes, readNotes } from "../../runs/run/notes";
import { repeatable, withExamples, withPlaces } from "../command";
import { printable, printJson, stdout } from "../output";
import { homeOf } from "../places";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook tag 01JD4R8T2M9X baseline paper --remove draft")
    .argument("<run>", "a run's id, or the start of it")
    .argument("[tags...]", "tags to add")
    .option("--remove <tag>", "a tag to remove; repeatable", repeatable)
    .option("--json", "print what GET /api/v1/runs/:id/notes returns")
    .action((id: string, add: string[], { remove, json }: { remove?: string[]; json?: boolean }) => {
      const home = homeOf(command);
      const run = findRun(home, id);
      const notes = add.length > 0 || remove ? editNotes(home, run, { add, remove }) : readNotes(home.runDir(run));
      if (json) printJson(notes);
      else for (const tag of notes.tags) stdout.line(printable(tag));
    });
}
