import type { Command } from "commander";
import { listExperiments } from "../../app/catalog/operations";
import { perform } from "../../app/operation";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook list")
    .option("--json", "print what GET /api/v1/experiments returns")
    .action(async ({ json }: { json?: boolean }) => {
      const list = await perform(listExperiments, new CommandCaller(command), {});
      if (json) return printJson(list);
      const rows = list.experiments.map(({ id, title }) => [printable(id), printable(title)]);
      if (rows.length === 0) stderr.line('No experiments yet. Create one with "trialbook new baseline".');
      else stdout.write(table([["ID", "TITLE"], ...rows]));
    });
}
