// A problem as the subject of a search: agents work in the candidate's own folder, and deliver one file there.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quoted } from "../prompts/prompts";
import { CANDIDATE_NOTES, PROMPT_FILE, STREAM_FILE } from "../records/layout";
import { confineAgent } from "../sandbox/agent";
import { OPERATORS } from "../settings/settings";
import type { Delivery, SearchSubject } from "../subject";
import { placeBaseline } from "./baseline";
import { runReplicate, runUnitTests } from "./evaluate";
import type { PreparedProblem } from "./prepare";
import type { Problem } from "./problem";
import { excerpt, isPlainFile, linkFlaw, tidyUp } from "./untrusted";

/** Only the names and versions: an option or an address in the file may hold a login. */
function packagesOf({ requirements }: Problem): string {
  const text = requirements ? readFileSync(requirements, "utf8") : "";
  return [...text.matchAll(/^\w[\w.<>=!~,*[\]-]*(?=[\s;#@]|$)/gm)].join(", ");
}

function deliver({ solution }: Problem, dir: string): Delivery {
  const flaw = tidyUp(dir, [solution, CANDIDATE_NOTES, PROMPT_FILE, STREAM_FILE]);
  if (flaw) return { refused: { status: "buggy", failure: `the agent ${flaw}` } };
  return isPlainFile(join(dir, solution)) ? {} : { missing: `the agent wrote no ${solution}` };
}

export function problemSubject(prepared: PreparedProblem): SearchSubject {
  const { problem } = prepared;
  return {
    solution: problem.solution,
    outputArtifacts: problem.outputArtifacts,
    hasHoldout: problem.holdout,
    hasTests: prepared.tests !== null,
    isConfined: prepared.confine !== undefined,
    operators: [...OPERATORS, "tune"],
    secrets: prepared.secrets,
    furnish: (dir) => linkFlaw(dir, problem),
    placeBaseline(dir) {
      if (placeBaseline(problem, dir)) return "code";
      return problem.baseline && "score" in problem.baseline ? problem.baseline : undefined;
    },
    prompt: (operator, dir) => ({
      template: operator,
      timeLimitS: problem.timeLimitS,
      values: {
        problem: problem.id,
        description: problem.description.trim(),
        contract: problem.contract?.trim(),
        solution: problem.solution,
        packages: packagesOf(problem),
        unit_tests: problem.unitTests?.command.join(" "),
        parent_code: quoted(excerpt(join(dir, problem.solution), "start", 50_000)),
        holdout: problem.holdout,
        offline: !problem.allowInternet,
      },
    }),
    openDesk: async (dir, _supervisor, env) => ({
      dir,
      env: { ...env, ...prepared.env },
      confine: prepared.confine && ((command, needs) => confineAgent(prepared, command, dir, needs)),
      deliver: () => deliver(problem, dir),
      [Symbol.dispose]() {},
    }),
    evaluate: (request) => runReplicate(prepared, request),
    test: (request) => runUnitTests(prepared, request),
    [Symbol.dispose]() {},
  };
}
