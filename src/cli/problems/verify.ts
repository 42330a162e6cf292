import { type Command, Option } from "commander";
import { perform } from "../../app/operation";
import type { Verified } from "../../app/searches/verify";
import { verifySolution } from "../../app/searches/verify";
import { TrialbookError } from "../../system/errors";
import { stringifyJson } from "../../system/formats/json";
import { stopSignal } from "../../system/processes/signals";
import { formatValue } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout } from "../output";

/** What a run records: the score, the verifier's other numbers, each instance, and the files that were kept. */
function eventsOf({ metric, replicates, failure, kept }: Verified): object[] {
  const scores = replicates.flatMap(({ metrics, val_score, instance_scores }) => [
    ...Object.entries({ ...metrics, [metric]: val_score }).map(([name, value]) => ({ type: "metric", name, value })),
    ...Object.entries(instance_scores).map(([id, score]) => ({
      type: "agent.event",
      agent: "verifier",
      kind: "instance",
      data: { id, scores: { [metric]: score } },
    })),
  ]);
  return [...(failure ? [] : scores), ...kept.map((file) => ({ type: "artifact", ...file }))];
}

function printScore({ metric, higher_is_better, n, mean, sd, unit_tests }: Verified): void {
  const spread = sd === 0 ? `, the same ${n} times` : sd ? `, mean of ${n}, standard deviation ${formatValue(sd)}` : "";
  stdout.line(printable(`${metric} = ${mean}${spread} (${higher_is_better ? "higher" : "lower"} is better)`));
  if (unit_tests) stdout.line("The unit tests pass.");
}

export function defineVerify(command: Command): void {
  const input = addFlags(command, verifySolution.input, {
    solution: "--solution <file>",
    params: "--params <file>",
    repeat: "--repeat <n>",
    seed: "--seed <n>",
    holdout: "--holdout",
    timeout: "--timeout <time>",
    keep: "--keep <dir>",
    sandbox: "--sandbox",
  });
  withExamples(
    withPlaces(command),
    "trialbook problem verify inversions --repeat 5",
    "trialbook problem verify circle-packing --solution mine.py",
  )
    .description(verifySolution.summary)
    .argument("<problem>", verifySolution.input.shape.problem.description)
    .option("--json", "print every replicate, and their summary")
    .addOption(new Option("--events", "print the result as a run's events").conflicts("json"))
    .action(async (problem: string, { json, events }: { json?: boolean; events?: boolean }) => {
      const caller = new CommandCaller(command);
      caller.attend = () => stopSignal("the check");
      const done = await perform(verifySolution, caller, { problem, ...input() });
      if (json) printJson(done);
      if (events) for (const event of eventsOf(done)) stdout.line(stringifyJson(event));
      if (done.failure || events)
        for (const line of done.output.split("\n")) if (line) stderr.line(printable(Bun.stripANSI(line)));
      if (done.failure)
        throw new TrialbookError("invalid", `${done.problem}: ${done.failure}`, "--keep DIR keeps the whole output.");
      if (!json && !events) printScore(done);
    });
}
