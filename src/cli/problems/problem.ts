import { relative } from "node:path";
import type { Command } from "commander";
import { getProblem, listProblems, newProblem } from "../../search/problems/library";
import { ensureConfigFile, loadSearchConfig, type SearchConfig } from "../../search/settings/config";
import { clip } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { optionalProject } from "../places";
import { defineVerify } from "./verify";

function configOf(command: Command): SearchConfig | undefined {
  const project = optionalProject(command);
  return project && loadSearchConfig(project.root);
}

function defineList(command: Command): void {
  withExamples(withPlaces(command), "trialbook problem list")
    .description("List the project's problems and the bundled ones")
    .option("--json", "print what GET /api/v1/problems returns")
    .action(({ json }: { json?: boolean }) => {
      const list = listProblems(configOf(command)?.problemsDir ?? null, process.env);
      if (json) return printJson(list);
      const rows = list.problems.map(({ id, source, metric, higher_is_better, summary }) =>
        [id, source, `${higher_is_better ? "max" : "min"} ${metric}`, clip(summary, 70)].map(printable),
      );
      stdout.write(table([["PROBLEM", "FROM", "GOAL", "SUMMARY"], ...rows]));
      for (const { message } of list.invalid) stderr.line(`warning: ${printable(message)}`);
    });
}

/** Outside a project, the current folder becomes one. */
function addWith(
  add: (problemsDir: string, id: string) => string,
): (id: string, flags: object, command: Command) => void {
  return (id, _flags, command) => {
    const config = loadSearchConfig(optionalProject(command)?.root ?? process.cwd());
    const dir = add(config.problemsDir, id);
    ensureConfigFile(config);
    stdout.line(printable(relative(process.cwd(), dir)));
    stderr.line(`Next: trialbook problem verify ${id}, then trialbook search start ${id}`);
  };
}

export function define(command: Command): void {
  withExamples(command, "trialbook problem list", "trialbook problem verify circle-packing");
  defineList(command.command("list"));
  withExamples(withPlaces(command.command("get")), "trialbook problem get circle-packing")
    .description("Copy a bundled problem into the project, to read or change it")
    .argument("<id>", "a bundled problem")
    .action(addWith(getProblem));
  withExamples(withPlaces(command.command("new")), "trialbook problem new my-problem")
    .description("Create a small working problem to make your own")
    .argument("<id>", "the name of its folder")
    .action(addWith(newProblem));
  defineVerify(command.command("verify"), configOf);
}
