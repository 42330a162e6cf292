// What is asked of an experiment, and the plan that it comes to.

import { resolve } from "node:path";
import { z } from "zod";
import { readExperiment } from "../../catalog/experiments/experiment";
import { expandGrid, readGrid } from "../../catalog/workload/grid";
import type { Written } from "../../catalog/workload/number-types";
import { readAssignments } from "../../catalog/workload/params";
import { readWorkload } from "../../catalog/workload/workload";
import { type Plan, planBatch, type RunRequest, refuseParamsForPlain } from "../../runner/planning/plan";
import { findBatch } from "../../runs/find";
import type { Json } from "../../system/formats/json";
import { flag, jsonObject, text, texts, wholeNumber } from "../input";
import type { Caller } from "../operation";
import { catchUpWithSlurm } from "./dispatch";
import { batchSettings, placing } from "./placing";

export const runRequest = z.object({
  experiment: z.string().describe("the experiment's id"),
  params: jsonObject('values by name, such as {"lr": 0.1}; defaults fill in the rest'),
  grid: z
    .record(z.string(), z.array(z.custom<Json>()))
    .optional()
    .describe('A list of values for each name, such as {"lr": [0.1, 0.01]}; every combination is run'),
  typed_params: texts("a param as NAME=VALUE: JSON, text, or @file"),
  typed_grid: texts("NAME=VALUES, with the values between commas or as a JSON list"),
  sweep: text("a YAML file of lists, ranges and random samples"),
  rev: text("run the experiment as it was at this git revision; the work tree is not touched"),
  replicates: wholeNumber("how many seeds for each condition (default: 1)", 1),
  seed: wholeNumber("the first seed (default: one above the highest used; 1 with --ensure)", 0),
  ensure: flag("run only the replicates that have no completed or live run"),
  yes: flag("do not ask about a large sweep or a changed source"),
  ...placing.shape,
});

export type RunInput = z.output<typeof runRequest>;

export type ExperimentToRun = Pick<RunRequest, "project" | "experiment" | "workload" | "past">;

/** From the work tree, or from a revision. Dispose of it once it is planned. */
export async function experimentToRun(
  caller: Caller,
  { experiment: id, rev }: Pick<RunInput, "experiment" | "rev">,
): Promise<ExperimentToRun & Disposable> {
  const project = caller.requireProject();
  if (rev === undefined) {
    const experiment = readExperiment(project, id);
    return { project, experiment, workload: readWorkload(experiment.dir), [Symbol.dispose]() {} };
  }
  const past = await (await import("../../source/past/experiment")).PastExperiment.open(project, id, rev, caller.env);
  const { experiment, workload } = past;
  return { project, experiment, workload, past, [Symbol.dispose]: () => past[Symbol.dispose]() };
}

export async function planRuns(caller: Caller, input: RunInput): Promise<Plan> {
  const { typed_params = [], typed_grid = [], seed, ensure } = input;
  using found = await experimentToRun(caller, input);
  const { project, experiment, workload } = found;
  if (!workload && (typed_params.length + typed_grid.length > 0 || input.sweep)) refuseParamsForPlain(experiment);
  const specs = workload?.params ?? [];
  const written: Written[] = [];
  const sweep = input.sweep
    ? (await import("../../catalog/workload/sweep")).readSweep(resolve(caller.cwd, input.sweep), specs, written)
    : undefined;
  const set = { ...input.params, ...readAssignments(specs, typed_params, written) };
  // What is given by name wins over the sweep file.
  const bases = (sweep?.paramSets ?? [{}]).map((swept) => ({ ...swept, ...set }));
  const paramSets = expandGrid(bases, { ...input.grid, ...readGrid(specs, typed_grid, written) });
  const replicates = input.replicates ?? sweep?.replicates ?? 1;
  const settings = batchSettings(input, project);
  await catchUpWithSlurm(caller);
  // Awaited here, while a revision's files are still there.
  return await planBatch(caller.home, { ...found, paramSets, written, replicates, seed, ensure, settings }, caller.env);
}

export const resumeRequest = z.object({
  batch: z.string().describe("run what that batch is missing, from its own frozen source"),
  ...placing.shape,
});

export async function planRemainder(caller: Caller, input: z.output<typeof resumeRequest>): Promise<Plan> {
  const { home, project, env } = caller;
  const batch = findBatch(home, input.batch);
  const { planResume } = await import("../../runner/planning/replan");
  await catchUpWithSlurm(caller);
  return planResume(home, batch, { env, project, settings: batchSettings(input, project, batch.settings) });
}
