// What a gate has found, from the decisions in its batch.
import type { GateSteering, LookDecision } from "../../runs/batch/gate";
import type { BatchRecord } from "../../runs/batch/record";
import { batchStatus } from "../../runs/batch/status";
import { decisionsOf, endOf, lastOfType } from "../../runs/batch/steering";
import type { Home } from "../../runs/home";
import type { GateOutcome } from "../../stats/gate";
import type { Interval } from "../../stats/student";
import type { Goal } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";

export interface GateSide {
  condition: string;
  mean: number | null;
}

export interface GateResult {
  batch: string;
  experiment: string;
  against: GateSteering["against"];
  /** Undecided until the gate has ended. */
  outcome: GateOutcome;
  reason: string;
  metric: string | null;
  goal: Goal | null;
  margin: number;
  /** The seeds on which both sides have a value. The figures are over those. */
  n: number;
  tree: GateSide;
  baseline: GateSide;
  /** The tree less the baseline. Each of its bounds holds with 95% confidence. */
  difference: number | null;
  bounds: Interval | null;
  notes: string[];
}

function whyOpen(home: Home, batch: BatchRecord): string {
  const { state, notes } = batchStatus(home, batch);
  if (state === "running") return "It is still running.";
  return `It was cut short${notes[0] ? ` (${notes[0]})` : ""}. To go on: trialbook run --resume ${shortId(batch.id)}`;
}

export function gateResult(home: Home, batch: BatchRecord): GateResult {
  if (batch.steering?.kind !== "gate")
    throw new TrialbookError("usage", `batch ${shortId(batch.id)} is not a gate`, 'See "trialbook batches".');
  const { against, lineup, metric, goal } = batch.steering as GateSteering;
  const [look, end] = [lastOfType<LookDecision>(decisionsOf(home, batch), "look"), endOf(home, batch)];
  return {
    batch: batch.id,
    experiment: batch.experiment,
    against,
    outcome: end?.ending === "no worse" || end?.ending === "worse" ? end.ending : "undecided",
    reason: end ? [end.reason, end.failure?.hint].filter(Boolean).join(". ") : whyOpen(home, batch),
    metric: look?.metric ?? metric ?? null,
    goal: look?.goal ?? goal ?? null,
    margin: lineup.margin,
    n: look?.n ?? 0,
    tree: { condition: lineup.conditions[0] as string, mean: look?.changed ?? null },
    baseline: { condition: lineup.baseline, mean: look?.baseline ?? null },
    difference: look?.difference ?? null,
    bounds: look?.bounds ?? null,
    notes: [...new Set([...(batch.warnings ?? []), ...(look?.notes ?? [])])],
  };
}
