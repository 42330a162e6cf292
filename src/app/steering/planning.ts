// What the operations that start a growing batch share.
import { z } from "zod";
import { declaredGoal } from "../../query/compare/measures";
import { MAX_BATCH_RUNS, Plan } from "../../runner/planning/plan";
import type { Steering } from "../../runs/batch/steering";
import type { Home } from "../../runs/home";
import { TrialbookError } from "../../system/errors";
import { text, wholeNumber } from "../input";

export const steeringInput = z.object({
  metric: text("what to go by: NAME, max(NAME) or min(NAME) (default: the first declared result)"),
  goal: z.enum(["min", "max"]).optional().describe("which way the metric is better"),
  max_runs: wholeNumber("the most runs to start, in all", 1, MAX_BATCH_RUNS),
});

/** A plan with `plan`'s code and conditions and no runs yet: the strategy that `own.kind` names will choose them. */
export function steered<Own extends Steering>(
  home: Home,
  { template, conditions, source }: Plan,
  own: Own,
  given: z.output<typeof steeringInput>,
): Plan {
  if (!template.frozen) {
    const message = `${template.experiment} is not frozen, so its runs might not all have the same code`;
    throw new TrialbookError("usage", message, `Add a workload.yaml to ${template.experiment_dir}; it may be empty.`);
  }
  const { results } = template.workload;
  const metric = given.metric?.trim() || Object.keys(results)[0];
  const goal = given.goal ?? (metric === undefined ? undefined : declaredGoal(results, metric));
  const steering = { metric, goal, max_runs: given.max_runs, ...own };
  return new Plan(
    home,
    { ...template, grows: true, steering, chosen_by: own.kind },
    conditions,
    [],
    "as given",
    source,
  );
}
