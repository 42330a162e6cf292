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
import type { Agent, AgentCall } from "./agent";
import { perturbConstants } from "./perturb";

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
    const changes = mutate(call);
    if (!changes) return { kind: "error", message: `${call.solution} has no params.json and no number to change` };
    const text = `Change ${changes.join(", ")}`;
    writeFileSync(join(call.dir, CANDIDATE_NOTES), `${text}\n`);
    call.emit({ type: "stdout", text });
    return undefined;
  },
};
