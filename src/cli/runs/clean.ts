import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import prettyBytes from "pretty-bytes";
import { perform } from "../../app/operation";
import { cleanHome } from "../../app/runs/clean";
import { CLUTTER, type CleanReport, type Clutter } from "../../runs/upkeep/clean";
import { plural } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout, table } from "../output";
import { confirm, printDamage } from "../prompts";

interface Flags extends Partial<Record<Clutter, boolean>> {
  dryRun?: boolean;
  json?: boolean;
}

const losses: Record<Clutter, string> = {
  sources: "frozen code that no run uses",
  checkpoints: "what a later attempt would resume from",
  workspaces: "files that ended runs wrote and did not declare as artifacts",
};

const sizeOf = ({ kinds }: CleanReport): string => prettyBytes(kinds.reduce((sum, { bytes }) => sum + bytes, 0));

function printOnlyCopies({ freed, only_copies: { count, largest } }: CleanReport): void {
  if (count === 0) return;
  const which = count > largest.length ? ", of which the largest" : "";
  stdout.line(`\nThis ${freed ? "destroyed" : "would destroy"} the only copy of ${plural(count, "file")}${which}:`);
  stdout.write(
    table(
      largest.map(({ path, bytes }) => [prettyBytes(bytes), printable(path)]),
      "  ",
    ),
  );
  if (!freed) stdout.line("To keep such files of later runs, list them under artifacts in workload.yaml.");
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook clean", "trialbook clean --workspaces --older-than 30d --yes");
  for (const kind of CLUTTER) command.option(`--${kind}`, `only ${kind}: ${losses[kind]}`);
  const input = addFlags(command, cleanHome.input, { older_than: "--older-than <duration>", yes: "-y, --yes" });
  command
    .addOption(new Option("--dry-run", "show the sizes, and ask nothing").conflicts("yes"))
    .option("--json", "print the sizes as JSON, and ask nothing")
    .action(async (flags: Flags) => {
      const caller = new CommandCaller(command);
      const given = { kinds: CLUTTER.filter((kind) => flags[kind]), ...input() };
      let report = await perform(cleanHome, caller, given);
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
        printOnlyCopies(report);
        const isOpen = !report.freed && kinds.some(({ folders }) => folders > 0);
        // Looked at again after the answer, since work may have started meanwhile.
        if (isOpen && !flags.dryRun && isatty(0) && (await confirm(`Free ${sizeOf(report)}?`))) {
          report = await perform(cleanHome, caller, { ...given, yes: true });
        }
        if (report.freed) stdout.line(`Freed ${sizeOf(report)}.`);
        else stderr.line(isOpen ? `Nothing was changed; --yes frees ${sizeOf(report)}.` : "There is nothing to free.");
        printDamage(report.problems);
      }
      if (report.problems.length > 0) process.exitCode = 1;
    });
}
