import type { Command } from "commander";
import { validateExperiments } from "../../app/catalog/operations";
import { perform } from "../../app/operation";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { CommandCaller } from "../caller";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout } from "../output";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook validate 20260924-baseline", "trialbook validate --all")
    .addArgument(new ExperimentArgument("[id]", "the experiment to check"))
    .option("--all", "check every experiment, and name every bad file")
    .option("--json", "print {valid, errors}")
    .action(async (id: string | undefined, { all = false, json }: { all?: boolean; json?: boolean }) => {
      if (all === (id !== undefined)) {
        throw new TrialbookError("usage", "give an experiment's id or --all", "For example: trialbook validate --all");
      }
      const result = await perform(validateExperiments, new CommandCaller(command), { experiment: id });
      const { valid, errors } = result;
      if (errors.length > 0) process.exitCode = 1;
      if (json) return printJson(result);
      for (const { message, hint } of errors) {
        stderr.write(`error: ${printable(message)}\n${hint ? `  ${printable(hint)}\n` : ""}`);
      }
      if (errors.length > 0) stderr.line(`${plural(errors.length, "bad file")}.`);
      else stdout.line(`Valid: ${id === undefined ? plural(valid.length, "experiment") : printable(id)}`);
    });
}
