import type { Command } from "commander";
import { perform } from "../../app/operation";
import { startRace } from "../../app/steering/start-race";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { addPlacingFlags } from "../running/placing";
import { IndexedCommandCaller } from "../runs/indexed-caller";
import { addSteeredFlags, launchSteered, type SteeredFlags } from "./launch";

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    "trialbook race spirals --grid lr=0.01,0.1,1 --jobs 2",
    "trialbook race spirals --top 5 --margin 0.005",
  ).addArgument(new ExperimentArgument("<id>", "the experiment"));
  const request = addFlags(command, startRace.input, {
    typed_params: "--set <name=value>",
    typed_grid: "--grid <name=values>",
    sweep: "--sweep <file>",
    rev: "--rev <ref>",
    top: "--top <k>",
    where: "--where <filter>",
    metric: "--metric <name>",
    goal: "--goal <way>",
    margin: "--margin <d>",
    max_replicates: "--max-replicates <n>",
    max_runs: "--max-runs <n>",
  });
  const placed = addPlacingFlags(command);
  addSteeredFlags(command).action(async (experiment: string, flags: SteeredFlags) => {
    using caller = new IndexedCommandCaller(command);
    await launchSteered(caller, flags, () => perform(startRace, caller, { experiment, ...request(), ...placed() }));
  });
}
