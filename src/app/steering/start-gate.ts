// Starts a gate: the work tree against a git revision.
import { z } from "zod";
import { Plan } from "../../runner/planning/plan";
import { editableWarning } from "../../runner/process/editable";
import type { GateSteering } from "../../runs/batch/gate";
import { sideOf } from "../../runs/batch/record";
import { findCommit } from "../../source/past/commit";
import { FIRST_GATE_SEEDS } from "../../stats/gate";
import { MAX_RACE_SEEDS, USUAL_RACE_SEEDS } from "../../stats/race";
import { TrialbookError } from "../../system/errors";
import { wholeNumber } from "../input";
import { type Caller, operation } from "../operation";
import { dispatch, startedBatch } from "../running/dispatch";
import { placing } from "../running/placing";
import { planRuns, runRequest } from "../running/request";
import { steered, steeringInput } from "./planning";
import { lineupFor } from "./start-race";

const gateRequest = z.object({
  ...runRequest.pick({ experiment: true, params: true, typed_params: true }).shape,
  against: z.string().describe("the git revision to hold the work tree against, such as origin/main"),
  ...steeringInput.pick({ metric: true, goal: true }).shape,
  margin: z.number().min(0).optional().describe("a loss in the metric that is too small to matter (default: 0)"),
  max_replicates: wholeNumber(`the most seeds a side (default: ${USUAL_RACE_SEEDS})`, FIRST_GATE_SEEDS, MAX_RACE_SEEDS),
  ...placing.shape,
});

async function planBaseline(caller: Caller, request: z.output<typeof gateRequest>): Promise<Plan> {
  try {
    return await planRuns(caller, { ...request, rev: request.against, replicates: 1, seed: 1 });
  } catch (error) {
    if (!(error instanceof TrialbookError) || error.message.includes(request.against)) throw error;
    throw new TrialbookError(error.code, `at ${request.against}, ${error.message}`, error.hint);
  }
}

function leakOf({ template, source }: Plan, { env }: Caller): string | undefined {
  return source?.leak ?? editableWarning(template, String(source?.origins.get("run.sh")?.from), env);
}

export const startGate = operation({
  summary: "Start a gate, which runs the work tree and a git revision until the tree is shown to be worse or no worse",
  input: gateRequest,
  reply: startedBatch,
  async run(caller, request) {
    const { home, env } = caller;
    const { against: ref, margin = 0, max_replicates = USUAL_RACE_SEEDS } = request;
    const tree = await planRuns(caller, { ...request, replicates: 1, seed: 1 });
    const { commit } = await findCommit(ref, tree.template.project_dir, env);
    const past = await planBaseline(caller, request);
    const [baseline] = [...past.conditions.keys()] as [string];
    const template = {
      ...tree.template,
      warnings: [tree, past].flatMap((side) => side.template.warnings ?? []),
      sides: tree.conditions.has(baseline) ? undefined : [sideOf(past.template, [baseline])],
    };
    const both = new Plan(
      home,
      template,
      new Map([...tree.conditions, ...past.conditions]),
      [],
      "as given",
      tree.source,
    );
    const steering: GateSteering = {
      kind: "gate",
      lineup: { ...lineupFor(both, max_replicates), margin, baseline },
      against: { ref, commit },
      leak: leakOf(past, caller),
    };
    const plan = steered(home, both, steering, request);
    if (past.source) plan.sideSources.push(past.source);
    caller.say?.(`Holding the work tree against ${ref} (${commit.slice(0, 8)}).`);
    return dispatch(caller, plan);
  },
});
