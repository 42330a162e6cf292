import { relative } from "node:path";
import type { Command } from "commander";
import { createExperiment } from "../../catalog/create";
import { repeatable, withExamples, withPlaces } from "../command";
import { printable, stderr, stdout } from "../output";
import { projectOf } from "../places";

interface Flags {
  title?: string;
  basedOn?: string[];
  plain?: boolean;
}

export function define(command: Command): void {
  withExamples(withPlaces(command), 'trialbook new wider-model --title "Twice the width" --based-on 20260924-baseline')
    .argument("<slug>", "lowercase words joined by hyphens")
    .option("--title <title>", "the title (default: from the slug)")
    .option("--based-on <id>", "a parent experiment; repeatable", repeatable)
    .option("--plain", "no workload.yaml: run in place, with no params and no frozen source")
    .action((slug: string, { title, basedOn, plain }: Flags) => {
      const { id, dir } = createExperiment(projectOf(command), { slug, title, basedOn, plain });
      stdout.line(printable(id));
      stderr.line(printable(`Next: edit ${relative(process.cwd(), dir)}/run.sh, then trialbook run ${id}`));
    });
}
