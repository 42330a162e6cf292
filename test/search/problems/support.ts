import { join } from "node:path";
import { runReplicate, runUnitTests } from "../../../src/search/problems/evaluate";
import { loadProblem } from "../../../src/search/problems/load";
import { type PrepareOptions, prepareProblem } from "../../../src/search/problems/prepare";
import type { EvaluationRequest } from "../../../src/search/problems/workspace";
import { Supervisor } from "../../../src/system/processes/supervisor";
import { cleanUp } from "../../support/cleanup";
import { Sandbox } from "../../support/sandbox";

export const HEAD = "metric: m\nhigher_is_better: true\nsolution: solution.sh\n";

/** A problem `p` in shell, in a project of its own. With `verifier`, it has the one-step form. */
export function problemIn(yaml: string, files: Record<string, string> = {}, verifier?: string) {
  const box = new Sandbox();
  const dir = join(box.project, "hillclimb/problems/p");
  const script = verifier === undefined ? {} : { "verifier.sh": `#!/bin/sh\n${verifier}\n` };
  box.write({ "problem.yaml": yaml, "description.md": "A test.", ...script, ...files }, dir);
  return { box, dir, load: () => loadProblem(dir, null, box.env) };
}

/** Prepares the problem. `score` and `unitTests` evaluate a candidate that holds the given files. */
export async function evaluator({ box, load }: ReturnType<typeof problemIn>, options: Partial<PrepareOptions> = {}) {
  const prepared = await prepareProblem(load(), { env: box.env, bundlesDir: join(box.root, "bundles"), ...options });
  const supervisor = new Supervisor();
  cleanUp(() => supervisor[Symbol.dispose]());
  const candidateDir = join(box.root, "candidate");
  const evalDir = join(candidateDir, "trials/t0/replicates/r0");
  const request = (solution: string, more?: Partial<EvaluationRequest>) => {
    box.write({ "solution.sh": solution }, candidateDir);
    return { supervisor, candidateDir, evalDir, timeoutMs: 20_000, ...more };
  };
  return {
    prepared,
    candidateDir,
    evalDir,
    score: (solution = "", more?: Partial<Parameters<typeof runReplicate>[1]>) =>
      runReplicate(prepared, request(solution, more)),
    unitTests: (solution: string) => runUnitTests(prepared, request(solution)),
  };
}
