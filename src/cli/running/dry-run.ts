// Prints what would run and, from earlier runs, for how long.
import type { Caller } from "../../app/operation";
import { perform } from "../../app/operation";
import { dryResume, dryRun } from "../../app/running/dry-run";
import { formatDuration, formatPairs, fullValue, plural, shortId } from "../../text/format";
import { printable, printJson, stdout, table } from "../output";

export async function printPlan(
  caller: Caller,
  input: Record<string, unknown>,
  flags: { resume?: string; json?: boolean },
): Promise<void> {
  const plan = await (flags.resume ? perform(dryResume, caller, input) : perform(dryRun, caller, input));
  if (flags.json) return printJson(plan);
  const { experiment, source, runs, skipped, estimated_s } = plan;
  const rows = runs.map((run) => [
    shortId(run.condition),
    String(run.seed),
    printable(formatPairs(run.params, fullValue)),
  ]);
  if (rows.length > 0) stdout.write(table([["CONDITION", "SEED", "PARAMS"], ...rows]));
  stdout.line(`${plural(runs.length, "run")} of ${printable(experiment)} would start, from ${source}.`);
  if (skipped > 0) stdout.line(`${plural(skipped, "run")} would be skipped, as completed or live.`);
  if (estimated_s !== null) stdout.line(`Going by earlier runs, that takes about ${formatDuration(estimated_s)}.`);
}
