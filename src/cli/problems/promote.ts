import type { Command } from "commander";
import { type PromoteRequest, promoteSearch } from "../../app/searches/promote";
import { formatValue } from "../../text/format";
import { repeatable, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout } from "../output";
import { projectOf } from "../places";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook search promote latest --based-on 20260924-baseline")
    .description("Make a search's selected candidate an experiment")
    .argument("<ref>", "launch/search, or latest")
    .option("--candidate <id>", "another candidate than the selected one, such as the baseline c000")
    .option("--slug <slug>", "the experiment's slug (default: from the problem and the candidate)")
    .option("--title <title>", "the experiment's title")
    .option("--based-on <id>", "a parent experiment; repeatable", repeatable)
    .option("--json", "print what POST /api/v1/searches/:launch/:search/promote returns")
    .action((ref: string, flags: PromoteRequest & { json?: boolean }) => {
      const promoted = promoteSearch(projectOf(command), ref, flags, process.env);
      if (flags.json) return printJson(promoted);
      const { experiment, candidate_id, val_score } = promoted;
      stdout.line(printable(experiment));
      stderr.line(printable(`Promoted ${candidate_id}, which scored ${formatValue(val_score)}.`));
      stderr.line(printable(`Next: trialbook run ${experiment} --replicates 5`));
    });
}
