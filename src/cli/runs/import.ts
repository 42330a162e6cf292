import type { Command } from "commander";
import { quote } from "shlex";
import { perform } from "../../app/operation";
import { importRuns } from "../../app/runs/import";
import type { ImportReport } from "../../loggers/import/report";
import { stopSignal } from "../../system/processes/signals";
import { plural } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout, table } from "../output";
import { printDamage } from "../prompts";

const MOST_EXPERIMENTS = 20;
const INTERRUPTED = 130;

/** One line that is redrawn in a terminal, and elsewhere a line now and then. */
class Progress implements Disposable {
  private readonly pauseMs = stderr.isTerminal ? 100 : 5000;
  private shownAt = performance.now();

  readonly show = (done: number, total: number | undefined): void => {
    if (performance.now() - this.shownAt < this.pauseMs) return;
    this.shownAt = performance.now();
    const line = total === undefined ? "Looking for runs" : `Read ${done} of ${plural(total, "run")}`;
    stderr.write(stderr.isTerminal ? `\r\x1b[K${line}` : `${line}\n`);
  };

  [Symbol.dispose](): void {
    if (stderr.isTerminal) stderr.write("\r\x1b[K");
  }
}

function printEarlier({ elsewhere, deleted_at_origin: deleted }: ImportReport): void {
  for (const { experiment, named, runs } of elsewhere) {
    stdout.line(
      printable(`Under the experiment ${experiment}, and not ${named}: ${plural(runs, "run")} imported earlier.`),
    );
    stdout.line(printable(`  To move here, import the folder again with --experiment ${quote(named)}`));
  }
  if (deleted.length > 0) {
    stdout.line(
      `Still here, and counted: ${plural(deleted.length, "run")} imported earlier and since deleted in MLflow.`,
    );
    stdout.line(`  To remove: trialbook rm ${deleted.join(" ")}`);
  }
}

function printReport(report: ImportReport): void {
  const { imported, updated, skipped, experiments, left_out, dry_run } = report;
  const counts = [
    `${dry_run ? "Would import" : "Imported"} ${plural(imported, "run")}`,
    updated > 0 && `${updated} ${dry_run ? "would be updated" : "updated"}`,
    skipped > 0 && `${skipped} already here`,
  ];
  stdout.line(`${counts.filter(Boolean).join("; ")}.`);
  const rows = experiments.slice(0, MOST_EXPERIMENTS).map(({ name, runs, conditions, without_seed }) => {
    const seeds = without_seed > 0 ? `${without_seed} with no seed` : "";
    return [printable(name), plural(runs, "run"), plural(conditions, "condition"), seeds];
  });
  stdout.write(table(rows, "  "));
  if (experiments.length > rows.length) stdout.line(`  and ${experiments.length - rows.length} more experiments`);
  const kinds = Object.entries(left_out).map(([kind, count]) => `${kind} (${count.toLocaleString("en-US")})`);
  if (kinds.length > 0) stdout.line(`Left out: ${kinds.join(", ")}.`);
  printEarlier(report);
  const largest = experiments.find(({ conditions }) => conditions > 1);
  if (largest && !dry_run) stderr.line(printable(`For a verdict: trialbook compare ${quote(largest.name)}`));
}

async function importWithProgress(command: Command, input: Record<string, unknown>): Promise<ImportReport> {
  using progress = new Progress();
  const caller = Object.assign(new CommandCaller(command), { onImported: progress.show });
  caller.attend = () => stopSignal("the import");
  return await perform(importRuns, caller, input);
}

export function define(command: Command): void {
  const input = addFlags(command, importRuns.input, {
    experiment: "--experiment <name>",
    seed_param: "--seed-param <name>",
    dry_run: "--dry-run",
  });
  withExamples(
    withPlaces(command),
    "trialbook import mlruns",
    "trialbook import runs wandb logs --dry-run",
    "trialbook import mlflow.db --seed-param random_state",
  )
    .argument("<paths...>", importRuns.input.shape.paths.description)
    .option("--json", "print what POST /api/v1/import returns")
    .action(async (paths: string[], { json }: { json?: boolean }) => {
      const report = await importWithProgress(command, { paths, ...input() });
      if (json) printJson(report);
      else printReport(report);
      if (!json) printDamage(report.problems);
      if (report.interrupted) stderr.line("It was stopped. Import again to bring the rest.");
      const readNothing = report.imported + report.updated + report.skipped === 0 && report.problems.length > 0;
      process.exitCode = report.interrupted ? INTERRUPTED : Number(readNothing);
    });
}
