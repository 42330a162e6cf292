import { isatty } from "node:tty";
import { type Command, InvalidArgumentError, Option } from "commander";
import prettyBytes from "pretty-bytes";
import { CLUTTER, type CleanReport, type Clutter, clean } from "../../runs/upkeep/clean";
import { parseDuration } from "../../text/duration";
import { plural } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printJson, stderr, stdout, table } from "../output";
import { homeOf } from "../places";
import { confirm, printProblems } from "./prompts";

interface Flags extends Partial<Record<Clutter, boolean>> {
  olderThan?: number;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

const losses: Record<Clutter, string> = {
  sources: "frozen code that no run uses",
  checkpoints: "what a later attempt would resume from",
  workspaces: "files that ended runs wrote and did not declare as artifacts",
};

function milliseconds(text: string): number {
  const seconds = parseDuration(text);
  if (seconds === undefined) throw new InvalidArgumentError("Give a duration, such as 12h or 30d.");
  return seconds * 1000;
}

const sizeOf = ({ kinds }: CleanReport): string => prettyBytes(kinds.reduce((sum, { bytes }) => sum + bytes, 0));

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook clean", "trialbook clean --workspaces --older-than 30d --yes");
  for (const kind of CLUTTER) command.option(`--${kind}`, `only ${kind}: ${losses[kind]}`);
  command
    .option("--older-than <duration>", "only folders with nothing modified for this long", milliseconds)
    .option("-y, --yes", "free the space without asking")
    .addOption(new Option("--dry-run", "show the sizes, and ask nothing").conflicts("yes"))
    .option("--json", "print the sizes as JSON, and ask nothing")
    .action(async (flags: Flags) => {
      const home = homeOf(command);
      const chosen = CLUTTER.filter((kind) => flags[kind]);
      const options = { kinds: chosen.length > 0 ? chosen : CLUTTER, olderThanMs: flags.olderThan };
      let report = clean(home, { ...options, free: flags.yes });
      if (flags.json) printJson(report);
      else {
        const { kinds } = report;
        stdout.write(
          table(
            kinds.map(({ kind, folders, bytes }) => [
              kind,
              plural(folders, "folder"),
              prettyBytes(bytes),
              losses[kind],
            ]),
          ),
        );
        const isOpen = !report.freed && kinds.some(({ folders }) => folders > 0);
        // Looked at again after the answer, since work may have started meanwhile.
        if (isOpen && !flags.dryRun && isatty(0) && (await confirm(`Free ${sizeOf(report)}?`))) {
          report = clean(home, { ...options, free: true });
        }
        if (report.freed) stdout.line(`Freed ${sizeOf(report)}.`);
        else stderr.line(isOpen ? `Nothing was changed; --yes frees ${sizeOf(report)}.` : "There is nothing to free.");
        printProblems(report.problems);
      }
      if (report.problems.length > 0) process.exitCode = 1;
    });
}
