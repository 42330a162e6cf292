import type { Command } from "commander";
import { perform } from "../../app/operation";
import { recordEvents } from "../../app/running/record";
import { stopSignal } from "../../system/processes/signals";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, stderr, stdout } from "../output";

export function define(command: Command): void {
  const input = addFlags(command, recordEvents.input, {
    name: "--name <name>",
    typed_params: "--set <name=value>",
    seed: "--seed <n>",
    script: "--script <file>",
    code_of: "--code-of <run>",
    until_end: "--until-end",
  });
  withExamples(withPlaces(command), "./simulate | trialbook record --name simulate --set rate=0.1 --seed 3")
    .addHelpText("after", "\nIt prints the run's id as soon as the run exists, and exits with 0 if it completed.")
    .action(async () => {
      const caller = Object.assign(new CommandCaller(command), {
        events: process.stdin,
        started: (id: string) => stdout.line(id),
      });
      caller.attend = () => stopSignal("the recorder");
      const { state, reason, warnings } = await perform(recordEvents, caller, input());
      for (const warning of warnings) caller.warn(warning);
      if (state === "completed") return;
      stderr.line(printable(`the run ended as ${state}${reason ? `: ${reason}` : ""}`));
      process.exitCode = 1;
    });
}
