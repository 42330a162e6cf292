import { type Command, Option } from "commander";
import { cellText, columnLabel } from "../../../views/runs/cells";
import type { RunIndex } from "../../query/index/run-index";
import { exportRuns } from "../../query/table/export";
import { runTable } from "../../query/table/table";
import { clip, plural, shortId } from "../../text/format";
import { integer, withExamples, withPlaces } from "../command";
import { flushOutput, paintState, printable, printJson, stderr, stdout, table } from "../output";
import { openIndex } from "./open-index";
import { printProblems } from "./prompts";

interface Flags {
  where?: string;
  sort?: string;
  columns?: string;
  limit?: number;
  offset?: number;
  all?: boolean;
  csv?: boolean;
  json?: boolean;
}

async function printTable(index: RunIndex, flags: Flags): Promise<void> {
  const limit = flags.all ? Number.MAX_SAFE_INTEGER : flags.limit;
  const { total, columns, rows, problems } = await runTable(index, { ...flags, limit });
  const heading = columns.map(({ field }) =>
    printable(field.kind === "run" ? columnLabel(field).toUpperCase() : columnLabel(field)),
  );
  const lines = rows.map(({ id, cells }) => [
    shortId(id),
    ...columns.map(({ key, field }, at) => {
      const text = cellText(field, cells[at]);
      return key === "state" ? paintState(stdout, text) : printable(field.kind === "run" ? text : clip(text, 40));
    }),
  ]);
  if (total > 0) stdout.write(table([["RUN", ...heading], ...lines]));
  else if (flags.where) stderr.line("No run matches.");
  else stderr.line(`No runs yet in ${index.reader.home.root}. Start one with "trialbook run ID".`);
  if (rows.length < total) stderr.line(`${rows.length} of ${plural(total, "run")}; --limit or --all shows more.`);
  printProblems(problems);
}

async function printExport(index: RunIndex, flags: Flags): Promise<void> {
  const { text, problems } = await exportRuns(index, { ...flags, format: flags.csv ? "csv" : "json" });
  for await (const piece of text) {
    stdout.write(piece);
    await flushOutput();
    if (stdout.isClosed) break;
  }
  if (flags.csv) printProblems(problems);
}

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    `trialbook runs --where "params.lr < 1e-2 and state = 'completed'" --sort=-metrics.accuracy`,
    `trialbook runs --where "started_at > '2d ago' and tags contains 'paper'" --csv > runs.csv`,
  )
    .option("--where <filter>", "comparisons (=, !=, <, >, in, contains) joined by and, or, not")
    .option("--sort <keys>", "names separated by commas; - before one is descending (default: newest first)")
    .option("--columns <names>", "names separated by commas (default: results, and the params that differ)")
    .option("--limit <n>", "the most runs to list (default: 50, and all with --csv)", integer(0))
    .option("--offset <n>", "how many to skip", integer(0))
    .addOption(new Option("--all", "list every matching run").conflicts("limit"))
    .addOption(new Option("--csv", "print CSV, with every param and metric").conflicts("json"))
    .option("--json", "print what GET /api/v1/runs returns")
    .action(async (flags: Flags) => {
      using index = openIndex(command);
      if (flags.csv || (flags.json && flags.all)) await printExport(index, flags);
      else if (flags.json) printJson(await index.list(flags));
      else await printTable(index, flags);
    });
}
