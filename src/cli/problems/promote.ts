import type { Command } from "commander";
import { perform } from "../../app/operation";
import { promoteCandidate } from "../../app/searches/promote";
import { formatValue } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout } from "../output";

export function define(command: Command): void {
  const input = addFlags(command, promoteCandidate.input, {
    candidate: "--candidate <id>",
    slug: "--slug <slug>",
    title: "--title <title>",
    based_on: "--based-on <id>",
  });
  withExamples(withPlaces(command), "trialbook search promote latest --based-on 20260924-baseline")
    .description("Make a search's selected candidate an experiment")
    .argument("<ref>", "launch/search, or latest")

    .option("--json", "print what POST /api/v1/searches/:launch/:search/promote returns")
    .action(async (ref: string, flags: { json?: boolean }) => {
      const caller = new CommandCaller(command);
      const promoted = await perform(promoteCandidate, caller, { ref, ...input() });
      for (const warning of promoted.warnings) caller.warn(warning);
      if (flags.json) return printJson(promoted);
      const { experiment, candidate_id, val_score } = promoted;
      stdout.line(printable(experiment));
      stderr.line(printable(`Promoted ${candidate_id}, which scored ${formatValue(val_score)}.`));
      stderr.line(printable(`Next: trialbook run ${experiment} --replicates 5`));
    });
}
