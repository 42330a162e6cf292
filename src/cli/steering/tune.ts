import type { Command } from "commander";
import { perform } from "../../app/operation";
import { startTuning } from "../../app/tuning/start";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { addPlacingFlags } from "../running/placing";
import { IndexedCommandCaller } from "../runs/indexed-caller";
import { addSteeredFlags, launchSteered, type SteeredFlags } from "./launch";

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    "trialbook tune spirals --space lr=1e-4..1:log --space hidden=4..64 --max-runs 60 --jobs 2",
    "trialbook tune spirals --sweep space.yaml --budget 2h --stop-early",
  ).addArgument(new ExperimentArgument("<id>", "the experiment"));
  const request = addFlags(command, startTuning.input, {
    space: "--space <name=spec>",
    sweep: "--sweep <file>",
    typed_params: "--set <name=value>",
    rev: "--rev <ref>",
    max_runs: "--max-runs <n>",
    budget: "--budget <time>",
    metric: "--metric <name>",
    goal: "--goal <way>",
    sampler: "--sampler <kind>",
    stop_early: "--stop-early",
    seed: "--seed <n>",
  });
  const placed = addPlacingFlags(command);
  addSteeredFlags(command).action(async (experiment: string, flags: SteeredFlags) => {
    using caller = new IndexedCommandCaller(command);
    await launchSteered(caller, flags, () => perform(startTuning, caller, { experiment, ...request(), ...placed() }));
  });
}
