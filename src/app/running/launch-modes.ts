// The ways in which the launch form can start a batch, each with its settings.
import type { z } from "zod";
import { LARGE_SWEEP } from "../../catalog/workload/grid";
import type { ParamSpec } from "../../catalog/workload/param-specs";
import { type CommandParts, runCommand } from "../../query/run/command";
import { MAX_BATCH_RUNS } from "../../runner/planning/plan";
import { MAX_JOBS } from "../../runs/batch/record";
import { FIRST_SEEDS, MAX_RACE_SEEDS, USUAL_RACE_SEEDS } from "../../stats/race";
import { USUAL_TUNING_RUNS } from "../../stats/tuning/allotment";
import type { Json } from "../../system/formats/json";
import { plural } from "../../text/format";
import type { Operation } from "../operation";
import type { StartedBatch } from "./dispatch";

type Setting = ParamSpec & { range?: [least: number, most: number] };

const LARGEST = Number.MAX_SAFE_INTEGER;

/** By their names in the form and in the request. */
export const SETTINGS: Record<string, Setting> = {
  replicates: {
    name: "Replicates",
    type: "int",
    default: 1,
    help: "How many seeds to run",
    range: [1, MAX_BATCH_RUNS],
  },
  seed: {
    name: "Seed",
    type: "int",
    default: null,
    help: "The first seed; empty for one not yet used",
    range: [0, LARGEST],
  },
  metric: { name: "Metric", type: "str", default: null, help: "What to go by; empty for the first result" },
  goal: {
    name: "Goal",
    type: "enum",
    values: ["min", "max"],
    default: null,
    help: "Which way is better; null for as declared",
  },
  margin: {
    name: "Margin",
    type: "float",
    default: null,
    help: "A difference too small to matter",
    range: [0, LARGEST],
  },
  max_replicates: {
    name: "Limit for each",
    type: "int",
    default: USUAL_RACE_SEEDS,
    help: "The most seeds for a condition",
    range: [1, MAX_RACE_SEEDS],
  },
  max_runs: {
    name: "Limit in all",
    type: "int",
    default: null,
    help: "The most runs to start",
    range: [1, MAX_BATCH_RUNS],
  },
  budget: { name: "Budget", type: "str", default: null, help: "How long it may take, such as 2h" },
  stop_early: { name: "Stop early", type: "bool", default: false, help: "End runs whose curve is hopeless" },
  jobs: { name: "Jobs", type: "int", default: 1, help: "How many runs at a time", range: [1, MAX_JOBS] },
};

export interface FormLaunch {
  request: Record<string, unknown>;
  command: string;
  /** Such as "6 runs". */
  starts: string;
}

type Given = Required<Pick<CommandParts, "experiment" | "params" | "grid">>;

export interface LaunchMode {
  /** Its command's. */
  name: string;
  label: string;
  /** Of `SETTINGS`. */
  keys: string[];
  /** Set if a ticked param is a range to explore, and no part of a grid. */
  hasSpace?: true;
  operation(): Promise<Operation<z.ZodObject, StartedBatch>>;
  launch(given: Given, settings: Record<string, Json | undefined>, conditions: number, space: string[]): FormLaunch;
}

/** Each setting that is not at its default is the flag of its name. */
function commandOf(verb: string, given: Given, settings: Record<string, Json | undefined>, yes = false): string {
  const changed = Object.entries(settings).filter(
    ([key, value]) => value !== undefined && value !== SETTINGS[key]?.default,
  );
  const flags = Object.fromEntries(
    changed.map(([key, value]) => [key.replaceAll("_", "-"), value as string | string[] | number | true]),
  );
  return runCommand({ verb, ...given, flags, detach: true, yes });
}

/** A plain experiment has only the first. */
export const LAUNCH_MODES: LaunchMode[] = [
  {
    name: "run",
    label: "A set number of runs",
    keys: ["replicates", "seed", "jobs"],
    operation: async () => (await import("./run")).startRuns,
    launch(given, settings, conditions) {
      const runs = conditions * Number(settings.replicates);
      const command = commandOf("run", given, settings, Object.keys(given.grid).length > 0 && runs > LARGE_SWEEP);
      return { request: { ...given, ...settings }, command, starts: plural(runs, "run") };
    },
  },
  {
    name: "race",
    label: "Race the grid until one wins",
    keys: ["metric", "goal", "margin", "max_replicates", "max_runs", "jobs"],
    operation: async () => (await import("../steering/start-race")).startRace,
    launch: (given, settings, conditions) => ({
      request: { ...given, ...settings },
      command: commandOf("race", given, settings),
      starts:
        conditions > 1
          ? `a race of ${plural(conditions, "condition")}, with at least ${FIRST_SEEDS} seeds each`
          : "nothing yet: tick grid, and give a param several values",
    }),
  },
  {
    name: "tune",
    label: "Tune params over ranges",
    keys: ["metric", "goal", "max_runs", "budget", "stop_early", "jobs"],
    hasSpace: true,
    operation: async () => (await import("../tuning/start")).startTuning,
    launch(given, settings, _, space) {
      const runs = Number(settings.max_runs ?? (settings.budget ? 0 : USUAL_TUNING_RUNS));
      const limit = runs > 0 ? `in at most ${plural(runs, "run")}` : "for as long as its budget lasts";
      return {
        request: { ...given, space, ...settings },
        command: commandOf("tune", given, { space, ...settings }),
        starts:
          space.length > 0
            ? `a tuning of ${plural(space.length, "param")}, ${limit}`
            : "nothing yet: tick tune, and give a param a range",
      };
    },
  },
];
