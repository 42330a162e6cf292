// Comparisons and diffs, as replies give them.

import { z } from "zod";
import type {
  ComparedCondition,
  ComparedMetric,
  Comparison,
  Estimate,
  FlipSide,
  Flips,
  RaceOffer,
  Slice,
  Slices,
  TopUp,
} from "../../query/compare/comparison";
import type { Change, FileChange, RunDiff } from "../../query/run/diff";
import type { Contrast, Unit } from "../../stats/contrast";
import type { Summary } from "../../stats/summary";
import type { Hunk } from "../../text/hunks";
import type { Shape } from "../reply";
import {
  anyJson,
  anyObject,
  boolean,
  goal,
  interval,
  number,
  numberOrNull,
  oneOf,
  sentAs,
  shaped,
  string,
  stringOrNull,
  strings,
} from "../reply";

const unit = sentAs<Unit>(() => z.enum(["seed", "instance"]));
const test = oneOf<NonNullable<Contrast["test"]>>("paired or welch.").nullable();

export const summaryShape = (): Shape<Summary> => ({ n: number, mean: numberOrNull, sd: numberOrNull, ci95: interval });

const estimateShape = (): Shape<Estimate> => ({
  ...summaryShape(),
  vs_baseline: shaped<Contrast>(() => ({
    difference: number,
    test,
    n_pairs: number,
    sd: numberOrNull,
    ci95: interval,
    p: numberOrNull,
  })).nullable(),
});

const comparedCondition = shaped<ComparedCondition>(() => ({
  condition: string,
  experiment: string,
  source: stringOrNull,
  params: anyObject,
  settings: anyObject.describe("Its values of what `varying` names."),
  label: string,
  ...estimateShape(),
  p: numberOrNull.describe("Against the leader, as are test, n_pairs and difference."),
  test,
  n_pairs: numberOrNull,
  difference: numberOrNull,
  standing: oneOf("contender, untested, beaten, failing or empty."),
  beaten_by: z.object({ condition: string, p: number }).nullable(),
  failed: number,
  pending: number,
  runs: strings,
  values: z.array(numberOrNull),
  seeds: strings,
  lost_seeds: strings,
  merged_runs: strings.optional(),
  metrics: z.record(string, shaped(estimateShape)),
}));

const flips = shaped<Flips>(() => {
  const side = shaped<FlipSide>(() => ({ score: number, run: string }));
  const instances = z.array(z.object({ id: string, better: boolean, leader: side, rival: side }));
  return { metric: string, leader: string, rival: string, better: number, worse: number, same: number, instances };
});

const slices = shaped<Slices>(() => {
  const slice = shaped<Slice>(() => ({
    value: stringOrNull,
    n: number,
    leader: number,
    rival: number,
    difference: number,
    ci95: interval,
    p: numberOrNull,
    outcome: z.enum(["better", "worse", "undecided"]),
  }));
  return { key: string, metric: string, leader: string, rival: string, tests: number, slices: z.array(slice) };
});

const comparisonShape = (): Shape<Comparison> => ({
  verdict: z.enum(["winner", "undecided"]),
  outcome: z.enum(["winner", "equivalent", "undecided"]),
  rule: z.enum(["fixed", "anytime"]),
  margin: numberOrNull,
  winner: stringOrNull,
  unit,
  notes: strings,
  conditions: z.array(comparedCondition).describe("Best first."),
  experiment: stringOrNull,
  metric: string,
  goal,
  metrics: z.array(shaped<ComparedMetric>(() => ({ name: string, goal, unit }))),
  at: stringOrNull,
  varying: strings,
  common: anyObject,
  baseline: stringOrNull,
  contenders: strings,
  untested: strings,
  replicates_needed: numberOrNull,
  instances_needed: numberOrNull,
  top_up: shaped<TopUp>(() => ({ conditions: strings, seeds: z.array(number), runs: number })).nullable(),
  race: shaped<RaceOffer>(() => ({
    conditions: strings,
    fresh: boolean,
    fresh_from: number.optional(),
    metric: string,
    goal,
    margin: number.optional(),
    max_replicates: number,
  })).nullable(),
  flips: flips.optional(),
  slices: slices.optional(),
  cluster: string.optional().describe("Set if n counts the clusters of this key."),
});

export const comparisonReply = shaped(comparisonShape);

export const diffReply = shaped<RunDiff>(() => {
  const changes = z.array(
    shaped<Change>(() => ({
      name: string,
      a: anyJson.optional(),
      b: anyJson.optional(),
      difference: number.optional(),
    })),
  );
  const hunk = shaped<Hunk>(() => ({
    oldStart: number,
    oldLines: number,
    newStart: number,
    newLines: number,
    lines: strings,
  }));
  const file = shaped<FileChange>(() => ({
    path: string,
    status: z.enum(["added", "removed", "changed"]),
    note: stringOrNull,
    hunks: z.array(hunk),
  }));
  return {
    a: string,
    b: string,
    run: changes,
    params: changes,
    env: changes,
    metrics: changes,
    same: z.object({ run: number, params: number, env: number, metrics: number }),
    code: z.object({ same: boolean, settings: changes, files: z.array(file), note: stringOrNull }),
  };
});
