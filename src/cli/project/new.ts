import { relative } from "node:path";
import type { Command } from "commander";
import { branchExperiment } from "../../app/catalog/new";
import { repeatable, withExamples, withPlaces } from "../command";
import { printable, stderr, stdout } from "../output";
import { homeOf, projectOf } from "../places";

interface Flags {
  title?: string;
  basedOn?: string[];
  plain?: boolean;
  copy?: boolean;
}

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    'trialbook new wider-model --title "Twice the width" --based-on 20260924-baseline --copy',
  )
    .argument("<slug>", "lowercase words joined by hyphens")
    .option("--title <title>", "the title (default: from the slug)")
    .option("--based-on <id>", "a parent experiment; repeatable", repeatable)
    .option("--plain", "no workload.yaml: run in place, with no params and no frozen source")
    .option("--copy", "start from the first parent's code and workload.yaml")
    .action((slug: string, { title, basedOn, plain, copy }: Flags) => {
      const project = projectOf(command);
      const { id, dir } = branchExperiment(project, homeOf(command, project), { slug, title, basedOn, plain, copy });
      stdout.line(printable(id));
      stderr.line(printable(`Next: edit ${relative(process.cwd(), dir)}/run.sh, then trialbook run ${id}`));
    });
}
