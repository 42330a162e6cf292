import type { Command } from "commander";
import { loggedFacts, runFacts } from "../../../views/runs/facts";
import { workId } from "../../app/input";
import { perform } from "../../app/operation";
import { showWork } from "../../app/runs/show";
import { describeWarning } from "../../runs/events/warnings";
import { findBatch } from "../../runs/find";
import { clip, formatValue, fullValue } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { paintState, printable, printJson, stdout, table } from "../output";
import { printDamage } from "../prompts";
import { IndexedCommandCaller } from "./indexed-caller";

function section(title: string, rows: string[][]): void {
  if (rows.length === 0) return;
  const cells = rows.map((row) => row.map((cell) => printable(clip(cell, 200))));
  stdout.write(`\n${stdout.paint("bold", title)}\n${table(cells, "  ")}`);
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook show 01JD4R8T2M9X")
    .argument("<id>", workId.description)
    .option("--json", "print what GET /api/v1/runs/:id or /api/v1/batches/:id returns")
    .action(async (id: string, flags: { json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const run = await perform(showWork, caller, { id });
      if (flags.json) return printJson(run);
      if ("runs" in run)
        return (await import("./show-batch")).printBatch(caller.home, findBatch(caller.home, run.id), run.tuning);
      const reason = run.reason ? printable(` (${run.reason})`) : "";
      stdout.line(
        `${stdout.paint("bold", run.id)} ${printable(run.experiment)} ${paintState(stdout, run.state)}${reason}`,
      );
      if (run.last_error) stdout.line(`  ${printable(run.last_error)}`);
      for (const warning of run.warnings)
        stdout.line(`${stdout.paint("yellow", "warning:")} ${printable(describeWarning(warning))}`);
      section(
        "Params",
        Object.entries(run.params).map(([name, value]) => [name, fullValue(value)]),
      );
      section(
        "Metrics",
        Object.entries(run.metric_stats).map(([name, { last, min, max, count }]) => [
          name,
          formatValue(last),
          count > 1 && min !== max ? `min ${formatValue(min)}, max ${formatValue(max)}, ${count} values` : "",
        ]),
      );
      for (const [title, rows] of loggedFacts(run)) section(title, rows);
      section("Provenance", [...runFacts(run), ["Folder", caller.home.runDir(run)]]);
      section("Tags", run.tags.length > 0 ? [[run.tags.join(", ")]] : []);
      section("Note", run.note ? run.note.split("\n").map((line) => [line]) : []);
      printDamage(run.problems);
    });
}
