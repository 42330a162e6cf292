// What is more likely a slip than a wish, and so is asked about before any run starts.

import { LARGE_SWEEP } from "../../catalog/workload/grid";
import type { Plan } from "../../runner/planning/plan";
import { plural, shortId } from "../../text/format";
import type { Caller } from "../operation";
import { Unconfirmed } from "../operation";
import type { RunInput } from "./request";

const MOST_CHANGES = 20;

export interface Concern {
  /** Said whether or not the question is asked. */
  lines: string[];
  question: string;
}

/** Runs that are missing were completed with other code. */
async function changedSource({ home }: Caller, plan: Plan): Promise<Concern[]> {
  const { slots } = plan;
  const { Precedents } = await import("../../runner/planning/precedent");
  const earlier = slots.length > 0 ? new Precedents(home, plan).earlierSource(slots) : undefined;
  if (!earlier) return [];
  const { runs, changes, batch } = earlier;
  const lines = [
    `The source has changed since ${runs} of these ${plural(slots.length, "run")} completed:`,
    ...changes.slice(0, MOST_CHANGES).map((change) => `  ${change}`),
    ...(changes.length > MOST_CHANGES ? [`  and ${changes.length - MOST_CHANGES} more`] : []),
    `To finish with the earlier code instead: trialbook run --resume ${shortId(batch)}`,
  ];
  return [{ lines, question: "Run them again with the new code?" }];
}

function largeSweep(plan: Plan, { grid = {}, typed_grid, sweep }: RunInput): Concern[] {
  const count = typed_grid || sweep || Object.keys(grid).length > 0 ? plan.slots.length : 0;
  if (count <= LARGE_SWEEP) return [];
  return [
    { lines: [], question: `This sweep has ${plural(count, "run")}, over ${plural(LARGE_SWEEP, "run")}. Start it?` },
  ];
}

export async function concernsAbout(caller: Caller, plan: Plan, input: RunInput): Promise<Concern[]> {
  const concerns = [
    ...(input.ensure && input.rev === undefined ? await changedSource(caller, plan) : []),
    ...largeSweep(plan, input),
  ];
  for (const line of concerns.flatMap(({ lines }) => lines)) caller.say?.(line);
  return concerns;
}

/** Throws unless each is agreed to. Gives them as warnings. */
export async function confirmAll(caller: Caller, concerns: Concern[], yes = false): Promise<string[]> {
  const warnings = concerns.map(({ lines, question }) => [...lines, question].join("\n"));
  if (yes || concerns.length === 0) return warnings;
  if (!caller.ask) throw new Unconfirmed(warnings.join("\n"));
  for (const { question } of concerns) await caller.ask(question);
  return warnings;
}
