import { relative } from "node:path";
import type { Command } from "commander";
import { perform } from "../../app/operation";
import { addProblem, listAllProblems } from "../../app/searches/problems";
import { clip } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { defineVerify } from "./verify";

function defineList(command: Command): void {
  withExamples(withPlaces(command), "trialbook problem list")
    .description("List the project's problems and the bundled ones")
    .option("--json", "print what GET /api/v1/problems returns")
    .action(async ({ json }: { json?: boolean }) => {
      const list = await perform(listAllProblems, new CommandCaller(command), {});
      if (json) return printJson(list);
      const rows = list.problems.map(({ id, source, metric, higher_is_better, summary }) =>
        [id, source, `${higher_is_better ? "max" : "min"} ${metric}`, clip(summary, 70)].map(printable),
      );
      stdout.write(table([["PROBLEM", "FROM", "GOAL", "SUMMARY"], ...rows]));
      for (const { message } of list.invalid) stderr.line(`warning: ${printable(message)}`);
    });
}

function adding(bundled: boolean): (id: string, flags: object, command: Command) => Promise<void> {
  return async (id, _flags, command) => {
    const { dir } = await perform(addProblem, new CommandCaller(command), { id, bundled });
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
    .action(adding(true));
  withExamples(withPlaces(command.command("new")), "trialbook problem new my-problem")
    .description("Create a small working problem to make your own")
    .argument("<id>", "the name of its folder")
    .action(adding(false));
  defineVerify(command.command("verify"));
}
