// Starts a batch that outlives whoever asked for it.
import { readExperiment } from "../catalog/experiment";
import type { Project } from "../catalog/project";
import { readWorkload } from "../catalog/workload";
import { MAX_BATCH_RUNS, planBatch } from "../runner/plan";
import { submitDetached } from "../runner/submit";
import type { BatchRecord } from "../runs/batches";
import type { Home } from "../runs/home";
import { TrialbookError } from "../system/errors";
import type { Json, JsonObject } from "../system/json";
import type { Env } from "../system/places";

export interface LaunchRequest {
  experiment: string;
  params?: JsonObject;
  /** Every combination of these values is a condition. */
  grid?: Record<string, Json[]>;
  replicates?: number;
  seed?: number;
}

/** The product of the grid's values, each over `params`. The last name varies fastest. */
export function expandGrid(params: JsonObject, grid: Record<string, Json[]>): JsonObject[] {
  const axes = Object.entries(grid);
  for (const [name, values] of axes) {
    if (values.length === 0)
      throw new TrialbookError("usage", `the grid has no values for "${name}"`, "Give it one or more.");
    if (Object.hasOwn(params, name)) {
      throw new TrialbookError("usage", `param "${name}" is both set and in the grid`, "Give it in one place.");
    }
  }
  const size = axes.reduce((product, [, values]) => product * values.length, 1);
  if (size > MAX_BATCH_RUNS) {
    const message = `a grid of ${size} conditions is over the limit of ${MAX_BATCH_RUNS} runs for one batch`;
    throw new TrialbookError("usage", message, "Ask for fewer at a time.");
  }
  return axes.reduce(
    (sets, [name, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    [params],
  );
}

export function requireProject(project: Project | undefined): Project {
  if (project) return project;
  const hint = "Start the server in a project's folder, or name one with --project.";
  throw new TrialbookError("conflict", "this server has no project, so it has no experiments to launch", hint);
}

/** Writes nothing unless the whole request is good. */
export async function launch(home: Home, project: Project, request: LaunchRequest, env: Env): Promise<BatchRecord> {
  const { params = {}, grid = {}, replicates = 1, seed } = request;
  const experiment = readExperiment(project, request.experiment);
  const workload = readWorkload(experiment.dir);
  const paramSets = expandGrid(params, grid);
  const plan = await planBatch(home, { project, experiment, workload, paramSets, replicates, seed }, env);
  return submitDetached(home, plan, env);
}
