import { type Command, Option } from "commander";
import { perform } from "../../app/operation";
import { waitForEnd } from "../../app/running/wait";
import { startGate } from "../../app/steering/start-gate";
import { CommandCaller } from "../caller";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { runInForeground } from "../running/foreground";
import { addPlacingFlags } from "../running/placing";
import { type GateFlags, printGate } from "./print-gate";

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    "trialbook gate spirals --against HEAD --margin 0.01",
    "trialbook gate spirals --against origin/main --margin 0.01 --format md > gate.md",
  ).addArgument(new ExperimentArgument("<id>", "the experiment"));
  const request = addFlags(command, startGate.input, {
    against: new Option("--against <ref>").makeOptionMandatory(),
    margin: "--margin <d>",
    metric: "--metric <name>",
    goal: "--goal <way>",
    typed_params: "--set <name=value>",
    max_replicates: "--max-replicates <n>",
  });
  const placed = addPlacingFlags(command);
  command
    .addOption(new Option("--format <format>", "print Markdown for a pull request").choices(["md"]).conflicts("json"))
    .option("--quiet", "leave out the workload's output")
    .option("--json", "print the result as one object")
    .addHelpText("after", "\nExits with 0 if the work tree is no worse, 1 if it is worse, and 3 if that is undecided.")
    .action(async (experiment: string, flags: GateFlags & { quiet?: boolean }) => {
      const caller = new CommandCaller(command);
      caller.runBatch = (batch) => runInForeground(caller, batch, { ...flags, quiet: flags.quiet || !!flags.format });
      const { batch, on } = await perform(startGate, caller, { experiment, ...request(), ...placed() });
      if (on === "local") return;
      // The exit code is the answer, so the command stays. Ending it leaves the work on the cluster.
      caller.say?.(`Waiting for batch ${batch}.`);
      await perform(waitForEnd, caller, { id: batch });
      await printGate(caller, batch, flags);
    });
}
