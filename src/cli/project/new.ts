import { relative } from "node:path";
import type { Command } from "commander";
import { newExperiment } from "../../app/catalog/operations";
import { perform } from "../../app/operation";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, stderr, stdout } from "../output";

export function define(command: Command): void {
  const input = addFlags(command, newExperiment.input, {
    title: "--title <title>",
    based_on: "--based-on <id>",
    plain: "--plain",
    copy: "--copy",
  });
  withExamples(
    withPlaces(command),
    'trialbook new wider-model --title "Twice the width" --based-on 20260924-baseline --copy',
  )
    .argument("<slug>", newExperiment.input.shape.slug.description)
    .action(async (slug: string) => {
      const { id, dir } = await perform(newExperiment, new CommandCaller(command), { slug, ...input() });
      stdout.line(printable(id));
      stderr.line(printable(`Next: edit ${relative(process.cwd(), dir)}/run.sh, then trialbook run ${id}`));
    });
}
