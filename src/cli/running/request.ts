// Turns the flags of `run` into a plan.
import type { Command } from "commander";
import { readExperiment } from "../../catalog/experiments/experiment";
import { expandGrid, readGrid } from "../../catalog/workload/grid";
import { readAssignments } from "../../catalog/workload/params";
import { readWorkload } from "../../catalog/workload/workload";
import { type Plan, planBatch, refuseParamsForPlain } from "../../runner/planning/plan";
import { findBatch } from "../../runs/find";
import type { Home } from "../../runs/home";
import { homeOf, optionalProject, projectOf } from "../places";
import { placedSettings, type SettingFlags, type SlurmFlags } from "./settings";

export interface RequestFlags extends SettingFlags, SlurmFlags {
  set?: string[];
  grid?: string[];
  sweep?: string;
  replicates?: number;
  seed?: number;
  ensure?: boolean;
}

export interface Planned {
  home: Home;
  plan: Plan;
}

export async function planExperiment(command: Command, id: string, flags: RequestFlags): Promise<Planned> {
  const project = projectOf(command);
  const experiment = readExperiment(project, id);
  const workload = readWorkload(experiment.dir);
  if ((flags.set || flags.grid || flags.sweep) && !workload) refuseParamsForPlain(experiment);
  const specs = workload?.params ?? [];
  const sweep = flags.sweep ? (await import("../../catalog/workload/sweep")).readSweep(flags.sweep, specs) : undefined;
  const set = readAssignments(specs, flags.set ?? []);
  // What is typed wins over the sweep file.
  const bases = (sweep?.paramSets ?? [{}]).map((swept) => ({ ...swept, ...set }));
  const request = {
    project,
    experiment,
    workload,
    paramSets: expandGrid(bases, readGrid(specs, flags.grid ?? [])),
    replicates: flags.replicates ?? sweep?.replicates ?? 1,
    seed: flags.seed,
    ensure: flags.ensure,
    settings: placedSettings(flags, project),
  };
  const home = homeOf(command, project);
  return { home, plan: await planBatch(home, request, process.env) };
}

export async function planRemainder(command: Command, id: string, flags: RequestFlags): Promise<Planned> {
  const project = optionalProject(command);
  const home = homeOf(command, project);
  const batch = findBatch(home, id);
  const { planResume } = await import("../../runner/planning/replan");
  const settings = placedSettings(flags, project, batch.settings);
  return { home, plan: planResume(home, batch, { env: process.env, project, settings }) };
}
