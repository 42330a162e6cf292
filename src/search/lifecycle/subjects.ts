// Opens what a recorded search climbs on.
import { resolve } from "node:path";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { reloadProblem } from "../problems/load";
import { prepareProblem } from "../problems/prepare";
import type { Problem } from "../problems/problem";
import { problemSubject } from "../problems/subject";
import { bundlesDir, searchDir } from "../records/layout";
import { refOf, type SearchRecord, solutionName } from "../records/records";
import type { Confinement } from "../sandbox/reach";
import type { SearchConfig } from "../settings/config";
import type { SearchSubject } from "../subject";
import { openTree } from "../trees/subject";
import { SearchTree } from "../trees/tree";

export interface SubjectOptions {
  /** With every secret that is to be masked. */
  env: Env;
  confine: Confinement | undefined;
  signal?: AbortSignal;
  announce?(line: string): void;
}

/** Undefined for a search on a problem. */
export function treeOf(config: SearchConfig, search: SearchRecord): SearchTree | undefined {
  const spec = search.trialbook?.tree;
  return spec && new SearchTree(spec, config.root, searchDir(config.runsDir, search));
}

export function problemOf(config: SearchConfig, search: SearchRecord, env: Env): Problem {
  const recorded = search.trialbook ? resolve(config.root, search.trialbook.problem) : search.problem;
  return reloadProblem(recorded, config.problemsDir, env);
}

/** Throws at once if the subject is gone or is no longer the same. The slow part is left to the function that it returns. */
export function findSubject(
  config: SearchConfig,
  search: SearchRecord,
  env: Env,
): (options: SubjectOptions) => Promise<SearchSubject> {
  const tree = treeOf(config, search);
  if (tree) return (options) => openTree(tree, { ...options, name: search.problem_id, metric: search.metric });
  const problem = problemOf(config, search, env);
  const same = problem.metric === search.metric && problem.higherIsBetter === search.higher_is_better;
  if (!same || problem.solution !== solutionName(search)) {
    const message = `the metric, direction or solution file of ${problem.id} has changed since ${refOf(search)} began`;
    throw new TrialbookError("conflict", message, "Change it back, or start a new search.");
  }
  return async (options) =>
    problemSubject(
      await prepareProblem(problem, { ...options, bundlesDir: bundlesDir(config.runsDir, search.run_id) }),
    );
}
