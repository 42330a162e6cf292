// Opens what a search climbs on, where its evaluations are to run.
import { resolve } from "node:path";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { onGpus } from "../placing/gpus";
import { onSlurm } from "../placing/slurm";
import { reloadProblem } from "../problems/load";
import { prepareProblem } from "../problems/prepare";
import type { Problem } from "../problems/problem";
import { problemSubject } from "../problems/subject";
import { ProblemWatch } from "../problems/watch";
import { bundlesDir, searchDir } from "../records/layout";
import { refOf, type SearchRecord, solutionName } from "../records/records";
import { recordPlaces } from "../sandbox/guarded";
import type { Confinement } from "../sandbox/reach";
import type { SearchConfig } from "../settings/config";
import type { SearchSubject } from "../subject";
import { openTree } from "../trees/subject";
import { SearchTree } from "../trees/tree";
import type { Equipment } from "./equipment";
import { withMarkedSecrets } from "./secrets";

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

/** Throws if the subject is gone or is no longer the same. Gives what watches a problem from now on. */
export function checkSubject(config: SearchConfig, search: SearchRecord, env: Env): ProblemWatch | undefined {
  if (treeOf(config, search)) return undefined;
  const problem = problemOf(config, search, env);
  const same = problem.metric === search.metric && problem.higherIsBetter === search.higher_is_better;
  if (!same || problem.solution !== solutionName(search)) {
    const message = `the metric, direction or solution file of ${problem.id} has changed since ${refOf(search)} began`;
    throw new TrialbookError("conflict", message, "Change it back, or start a new search.");
  }
  const watch = new ProblemWatch(problem, searchDir(config.runsDir, search));
  watch.check();
  return watch;
}

/** It evaluates on this machine, at once. The search need not be in the store yet. */
export async function openBare(
  config: SearchConfig,
  search: SearchRecord,
  options: SubjectOptions,
): Promise<SearchSubject> {
  const tree = treeOf(config, search);
  if (tree) return openTree(tree, { ...options, name: search.problem_id, metric: search.metric });
  const problem = problemOf(config, search, options.env);
  return problemSubject(
    await prepareProblem(problem, { ...options, bundlesDir: bundlesDir(config.runsDir, search.run_id) }),
  );
}

export async function openSubject(
  config: SearchConfig,
  search: SearchRecord,
  { confine, placing, agent, agentSecrets }: Equipment,
  { env, signal, say, watch }: { env: Env; signal?: AbortSignal; say(line: string): void; watch?: ProblemWatch },
): Promise<SearchSubject> {
  const marked = withMarkedSecrets(config.root, agentSecrets, env);
  let subject = await openBare(config, search, {
    env: { ...agent.secrets, ...marked },
    confine,
    signal,
    announce: say,
  });
  if (placing.slurm) subject = await onSlurm(subject, search, placing.slurm, { config, env: marked });
  else if (placing.gpus) subject = onGpus(subject, search, placing, { env, say });
  return watch?.guarding(subject, [config.file, ...recordPlaces(config, env)]) ?? subject;
}
