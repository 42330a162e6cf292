// A gate's result.
import { z } from "zod";
import { type GateResult, type GateSide, gateResult } from "../../query/gate/result";
import { findBatch } from "../../runs/find";
import { readWithSlurm } from "../../system/slurm/queue";
import { operation } from "../operation";
import { goal, interval, number, numberOrNull, shaped, string, stringOrNull, strings } from "../reply";

const side = shaped<GateSide>(() => ({ condition: string, mean: numberOrNull }));

export const showGate = operation({
  summary: "Whether a gate found the work tree worse or no worse than its revision",
  input: z.object({ id: z.string().describe("the gate's batch, the start of its id, or latest") }),
  reply: shaped<GateResult>(() => ({
    batch: string,
    experiment: string,
    against: z.object({ ref: string, commit: string }),
    outcome: z.enum(["no worse", "worse", "undecided"]),
    reason: string,
    metric: stringOrNull,
    goal: goal.nullable(),
    margin: number,
    n: number.describe("The seeds on which both sides have a value."),
    tree: side,
    baseline: side,
    difference: numberOrNull.describe("The tree less the baseline."),
    bounds: interval.describe("Of the difference. Each holds with 95% confidence."),
    notes: strings,
  })),
  run: ({ home }, { id }) => readWithSlurm(() => gateResult(home, findBatch(home, id))),
});
