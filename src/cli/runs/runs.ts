import { type Command, Option } from "commander";
import type { z } from "zod";
import { cellText, columnLabel } from "../../../views/runs/cells";
import type { IndexedCaller } from "../../app/operation";
import { perform } from "../../app/operation";
import { exportRunList, listRuns } from "../../app/runs/list";
import { runSelection } from "../../app/runs/selection";
import { caveatOf } from "../../query/workspace/view";
import { columnsApart } from "../../text/apart";
import { plural, shortId } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { paintState, printable, printJson, stderr, stdout, table } from "../output";
import { printDamage } from "../prompts";
import { printDownload } from "./download";
import { IndexedCommandCaller } from "./indexed-caller";

interface Flags extends z.output<typeof runSelection> {
  all?: boolean;
  csv?: boolean;
  json?: boolean;
}

async function printTable({ index }: IndexedCaller, flags: Flags): Promise<void> {
  const limit = flags.all ? Number.MAX_SAFE_INTEGER : flags.limit;
  const { total, columns, rows, problems } = await index.ask("table", { ...flags, limit });
  const heading = columns.map(({ field }) =>
    printable(field.kind === "run" ? columnLabel(field).toUpperCase() : columnLabel(field)),
  );
  const texts = rows.map(({ cells }) => columns.map(({ field }, at) => cellText(field, cells[at])));
  const cut = columnsApart(texts, 40);
  const lines = rows.map(({ id }, row) => [
    shortId(id),
    ...columns.map(({ key, field }, at) => {
      const text = (field.kind === "run" ? texts : cut)[row]?.[at] as string;
      return key === "state" ? paintState(stdout, text) : printable(text);
    }),
  ]);
  if (total > 0) stdout.write(table([["RUN", ...heading], ...lines]));
  else if (flags.where) stderr.line("No run matches.");
  else stderr.line(`No runs yet in ${index.reader.home.root}. Start one with "trialbook run ID".`);
  if (rows.length < total) stderr.line(`${rows.length} of ${plural(total, "run")}; --limit or --all shows more.`);
  const caveat = caveatOf(flags.where);
  if (caveat) stderr.line(caveat);
  printDamage(problems);
}

async function printExport(caller: IndexedCaller, flags: Flags): Promise<void> {
  const reply = await perform(exportRunList, caller, { ...flags, format: flags.csv ? "csv" : "json" });
  await printDownload(reply);
  if (flags.csv) printDamage(reply.problems);
}

export function define(command: Command): void {
  addFlags(command, runSelection, {
    where: "--where <filter>",
    sort: "--sort <keys>",
    columns: "--columns <names>",
    limit: "--limit <n>",
    offset: "--offset <n>",
  });
  withExamples(
    withPlaces(command),
    `trialbook runs --where "params.lr < 1e-2 and state = 'completed'" --sort=-metrics.accuracy`,
    `trialbook runs --where "started_at > '2d ago' and tags contains 'paper'" --csv > runs.csv`,
  )

    .addOption(new Option("--all", "list every matching run").conflicts("limit"))
    .addOption(new Option("--csv", "print CSV, with every param and metric").conflicts("json"))
    .option("--json", "print what GET /api/v1/runs returns")
    .action(async (flags: Flags) => {
      using caller = new IndexedCommandCaller(command);
      if (flags.csv || (flags.json && flags.all)) await printExport(caller, flags);
      else if (flags.json) printJson(await perform(listRuns, caller, flags));
      else await printTable(caller, flags);
    });
}
