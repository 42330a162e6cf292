import type { Command } from "commander";
import { runId } from "../../app/input";
import { perform } from "../../app/operation";
import type { Rerun } from "../../app/running/rerun";
import { rerun } from "../../app/running/rerun";
import type { BatchRecord } from "../../runs/batch/record";
import type { RunRecord } from "../../runs/run/record";
import { fullValue, plural, shortId } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stdout, table } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";
import { runInForeground } from "./foreground";
import { addLocalFlags } from "./placing";

function printOutcome({ original, differences, metric_count }: Rerun): void {
  if (differences.length === 0) {
    const same = `The metrics are the same as in ${shortId(original)} (${plural(metric_count, "metric")}).`;
    stdout.line(metric_count === 0 ? "Neither run has metrics to compare." : same);
    return;
  }
  const rows = differences.map(({ name, before, after, on_the_way }) =>
    [name, fullValue(before ?? "–"), fullValue(after ?? "–"), on_the_way ? "earlier values differ" : ""].map(printable),
  );
  stdout.line(`The metrics differ from those of ${shortId(original)}:`);
  stdout.write(table([["METRIC", "THEN", "NOW"], ...rows], "  "));
}

export function define(command: Command): void {
  const placed = addLocalFlags(command);
  withExamples(withPlaces(command), "trialbook rerun 01JD4R8T2M9X")
    .argument("<run>", runId.description)
    .option("--quiet", "leave out the workload's output")
    .option("--json", "print only the outcome, as JSON")
    .action(async (id: string, { quiet, json }: { quiet?: boolean; json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const runBatch = (batch: BatchRecord): Promise<RunRecord[]> =>
        runInForeground(caller, batch, { quiet: quiet || json, resultsToStderr: json });
      const outcome = await perform(rerun, Object.assign(caller, { runBatch }), { id, ...placed() });
      if (outcome.run) (json ? printJson : printOutcome)(outcome);
    });
}
