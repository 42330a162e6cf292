// The `mutate` agent: no model. It perturbs the parent's declared params, or else the numbers in its source.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../../stats/random";
import { perturbParams } from "../../stats/space";
import { PARAMS_FILE } from "../problems/contract";
import { paramsText, readParams } from "../problems/params";
import { readPlainFile } from "../problems/untrusted";
import { CANDIDATE_NOTES, MAX_SOLUTION_BYTES } from "../records/layout";
import { formatScore } from "../records/scores";
import type { Agent, AgentCall, TreeFiles } from "./agent";
import { perturbConstants } from "./perturb";

const MOST_FILES_TRIED = 200;

/** Changes one of the files that have a number. */
function mutateTree(tree: TreeFiles, seed: number): string[] | undefined {
  const random = seededRandom(seed);
  const shuffled = tree.editable.map((path) => ({ path, place: random() })).sort((a, b) => a.place - b.place);
  for (const { path } of shuffled.slice(0, MOST_FILES_TRIED)) {
    const result = perturbConstants(tree.read(path) ?? "", path, random);
    if (!result) continue;
    tree.write(path, result.source);
    return result.changes.map((change) => `${change} of ${path}`);
  }
  return undefined;
}

/** Says what it changed; undefined if there is nothing that it could. */
function mutate({ dir, solution, seed }: AgentCall): string[] | undefined {
  const random = seededRandom(seed);
  const { space } = readParams(dir);
  if (space) {
    const values = perturbParams(space, random);
    writeFileSync(join(dir, PARAMS_FILE), paramsText(space, values, "default"));
    const shown = (value: unknown): unknown => (typeof value === "number" ? formatScore(value) : value);
    return Object.entries(values).map(([name, value]) => `${name} to ${shown(value)}`);
  }
  const result = perturbConstants(readPlainFile(join(dir, solution), MAX_SOLUTION_BYTES) ?? "", solution, random);
  if (result) writeFileSync(join(dir, solution), result.source);
  return result?.changes;
}

export const mutateAgent: Agent = {
  operators: ["improve"],
  builtIn: true,
  description: "built in",
  async run(call) {
    const { tree } = call;
    const changes = tree ? mutateTree(tree, call.seed) : mutate(call);
    const lack = tree ? "the editable files have" : `${call.solution} has no params.json and`;
    if (!changes) return { kind: "error", message: `${lack} no number to change` };
    const text = `Change ${changes.join(", ")}`;
    if (tree) tree.write(tree.notes, `${text}\n`);
    else writeFileSync(join(call.dir, CANDIDATE_NOTES), `${text}\n`);
    call.emit({ type: "stdout", text });
    return undefined;
  },
};
