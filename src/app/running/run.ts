// Starts a batch that outlives whoever asked for it.
import { readExperiment } from "../../catalog/experiments/experiment";
import type { Project } from "../../catalog/project/project";
import { expandGrid, type Grid } from "../../catalog/workload/grid";
import { readWorkload } from "../../catalog/workload/workload";
import { planBatch } from "../../runner/planning/plan";
import { submitDetached } from "../../runner/planning/submit";
import type { BatchRecord } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import { TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";

export interface LaunchRequest {
  experiment: string;
  params?: JsonObject;
  /** Every combination of these values is a condition. */
  grid?: Grid;
  replicates?: number;
  seed?: number;
  ensure?: boolean;
  jobs?: number;
}

export function requireProject(project: Project | undefined): Project {
  if (project) return project;
  const hint = "Start the server in a project's folder, or name one with --project.";
  throw new TrialbookError("conflict", "this server has no project, so it has no experiments to launch", hint);
}

/** Writes nothing unless the whole request is good. */
export async function launch(home: Home, project: Project, request: LaunchRequest, env: Env): Promise<BatchRecord> {
  const { params = {}, grid = {}, replicates = 1, seed, ensure, jobs } = request;
  const experiment = readExperiment(project, request.experiment);
  const workload = readWorkload(experiment.dir);
  const paramSets = expandGrid([params], grid);
  const plan = await planBatch(
    home,
    { project, experiment, workload, paramSets, replicates, seed, ensure, settings: { jobs } },
    env,
  );
  return submitDetached(home, plan, env);
}
