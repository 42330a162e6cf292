// A tuning's result, as replies give it.
import { z } from "zod";
import type { TunedBest, TunedGain, TuningResult } from "../../query/tuning/result";
import type { RangeEdge } from "../../stats/tuning/axes";
import { comparisonReply } from "../compare/replies";
import { anyObject, interval, number, numberOrNull, oneOf, shaped, string, stringOrNull } from "../reply";

export const tuningReply = shaped<TuningResult>(() => ({
  batch: string,
  best: shaped<TunedBest>(() => ({
    condition: string,
    params: anyObject,
    n: number,
    mean: numberOrNull,
    ci95: interval,
  }))
    .nullable()
    .describe("Null until the exploring is over. Its figures are from seeds that the exploring never used."),
  gain: shaped<TunedGain>(() => ({
    outcome: oneOf("better, none (not shown to be better), defaults (they are the best) or untested."),
    difference: numberOrNull.describe("The best less the defaults."),
    ci95: interval,
    n: number,
  })).nullable(),
  edges: z.array(shaped<RangeEdge>(() => ({ name: string, end: z.enum(["low", "high"]) }))),
  command: stringOrNull,
  importance: z.record(string, number).nullable(),
  comparison: comparisonReply.nullable(),
}));
