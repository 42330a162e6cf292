import type { Command } from "commander";
import { clip, formatAge, formatPairs, fullValue, headline, shortId } from "../../../views/format";
import { integer, withExamples, withPlaces } from "../command";
import { paintState, printable, printJson, stderr, stdout, table } from "../output";
import { openIndex } from "./open-index";

interface Flags {
  limit: number;
  offset: number;
  json?: boolean;
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook runs --limit 10")
    .option("--where <filter>", "a filter")
    .option("--sort <keys>", "the order")
    .option("--limit <n>", "the most runs to list", integer(0), 50)
    .option("--offset <n>", "how many to skip", integer(0), 0)
    .option("--json", "print what GET /api/v1/runs returns")
    .action(async (flags: Flags) => {
      using index = openIndex(command);
      const list = await index.list(flags);
      if (flags.json) return printJson(list);
      const rows = list.runs.map((run) => [
        shortId(run.id),
        printable(run.experiment),
        paintState(stdout, run.state),
        run.started_at ? printable(formatAge(run.started_at)) : "",
        String(run.seed ?? ""),
        printable(formatPairs(headline(run.metrics, run.results))),
        printable(clip(formatPairs(run.params, fullValue), 80)),
      ]);
      if (list.total === 0) stderr.line('No runs yet. Start one with "trialbook run ID".');
      else stdout.write(table([["RUN", "EXPERIMENT", "STATE", "STARTED", "SEED", "RESULTS", "PARAMS"], ...rows]));
      if (rows.length < list.total) stderr.line(`${rows.length} of ${list.total}; --limit shows more.`);
      for (const { path, message } of list.problems) stderr.line(printable(`problem: ${path}: ${message}`));
    });
}
