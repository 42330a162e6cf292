import type { Command } from "commander";
import { perform } from "../../app/operation";
import { listBatches } from "../../app/running/batch";
import { countsText } from "../../runs/batch/summary";
import { formatAge, shortId } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { paintState, printable, printJson, stderr, stdout, table } from "../output";
import { printDamage } from "../prompts";

export function define(command: Command): void {
  const input = addFlags(command, listBatches.input, { limit: "--limit <n>", offset: "--offset <n>" });
  withExamples(withPlaces(command), "trialbook batches --limit 5")
    .option("--json", "print what GET /api/v1/batches returns")
    .action(async ({ json }: { json?: boolean }) => {
      const list = await perform(listBatches, new CommandCaller(command), input());
      if (json) return printJson(list);
      const rows = list.batches.map((batch) => [
        shortId(batch.id),
        printable(batch.experiment),
        paintState(stdout, batch.state),
        formatAge(batch.created_at),
        printable(`${countsText(batch)}${batch.waits_for ? `; waits for ${batch.waits_for}` : ""}`),
      ]);
      if (list.total === 0) stderr.line('No batches yet. Start one with "trialbook run ID".');
      else stdout.write(table([["BATCH", "EXPERIMENT", "STATE", "STARTED", "RUNS"], ...rows]));
      if (rows.length < list.total) stderr.line(`${rows.length} of ${list.total}; --limit shows more.`);
      printDamage(list.problems);
    });
}
