// Starts an experiment, from stubs or from its parent's code.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createExperiment, type GivenFile, type NewExperiment } from "../../catalog/experiments/create";
import { type Experiment, readExperiment } from "../../catalog/experiments/experiment";
import type { Project } from "../../catalog/project/project";
import { readWorkload } from "../../catalog/workload/workload";
import type { Home } from "../../runs/home";
import { sourceFiles } from "../../source/files";
import { TrialbookError } from "../../system/errors";

export interface Branch extends NewExperiment {
  /** Start from the first parent's code: what a run would freeze of its folder, and its workload.yaml. */
  copy?: boolean;
}

export function branchExperiment(project: Project, home: Home, request: Branch): Experiment {
  if (!request.copy) return createExperiment(project, request);
  const [parent] = request.basedOn ?? [];
  if (parent === undefined) {
    throw new TrialbookError("usage", "there is no parent to copy from", "Name one with --based-on.");
  }
  const { dir } = readExperiment(project, parent);
  const workload = readWorkload(dir);
  const roots = { experimentDir: dir, sources: new Map(), ignore: workload?.ignore ?? [], excluded: [home.root] };
  const files: Record<string, GivenFile> = Object.fromEntries(
    sourceFiles(roots).map(({ path, origin, stats }) => [
      path,
      { content: readFileSync(origin), mode: (stats.mode & 0o777) | 0o200 },
    ]),
  );
  const plain = request.plain || !workload;
  if (!plain) files["workload.yaml"] = { content: readFileSync(join(dir, "workload.yaml")) };
  return createExperiment(project, { ...request, plain, files });
}
