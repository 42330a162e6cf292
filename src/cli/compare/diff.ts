import type { Command } from "commander";
import { describeSame, sectionsOf, textOf } from "../../../views/compare/changes";
import { diffTwoRuns } from "../../app/compare/diff";
import { perform } from "../../app/operation";
import type { FileChange } from "../../query/run/diff";
import { clip } from "../../text/format";
import { hunkHeading } from "../../text/hunks";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stdout, table } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";

function printFile({ path, status, note, hunks }: FileChange): void {
  const [from, to] = [status === "added" ? "/dev/null" : `a/${path}`, status === "removed" ? "/dev/null" : `b/${path}`];
  stdout.line(stdout.paint("bold", `--- ${printable(from)}\n+++ ${printable(to)}`));
  for (const hunk of hunks) {
    stdout.line(stdout.paint("blue", hunkHeading(hunk)));
    for (const line of hunk.lines) {
      const text = line.split("\t").map(printable).join("\t");
      stdout.line(/^[+-]/.test(line) ? stdout.paint(line.startsWith("+") ? "green" : "red", text) : text);
    }
  }
  if (note) stdout.line(note);
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook diff 01JQ3V8M2K 01JQ3W1T7B")
    .argument("<a>", "a run's id, or the start of it")
    .argument("<b>", "the other run's")
    .option("--json", "print what GET /api/v1/diff returns")
    .action(async (a: string, b: string, flags: { json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const diff = await perform(diffTwoRuns, caller, { a, b });
      if (flags.json) return printJson(diff);
      const heading = (title: string, aside: string): void =>
        stdout.line(`\n${stdout.paint("bold", title)}${aside && `: ${aside}`}`);
      stdout.line(`a: ${diff.a}\nb: ${diff.b}`);
      for (const section of sectionsOf(diff)) {
        heading(section.title, describeSame(section));
        const rows = section.rows.map((cells) =>
          cells.map((cell) => printable(clip(textOf(cell), 200))).toSpliced(2, 0, "→"),
        );
        stdout.write(table(rows, "  "));
      }
      heading("Code", diff.code.same ? "the same" : "");
      if (diff.code.note) stdout.line(diff.code.note);
      diff.code.files.forEach(printFile);
    });
}
