// Which way a metric is taken to be better, when only its name can tell.
import { expect, test } from "bun:test";
import { Measures } from "../../src/query/compare/measures";

const guess = (name: string) => new Measures(new Map(), new Set([name])).chosen({})[0].goal;

test.each([
  ["min", "loss val/loss logloss losses trainLossMean top1err errors runtime time_ms cost_usd valMSE mape val_bpb"],
  ["max", "accuracy sentiment_accuracy preferred_rate terrain_reward glossary_f1 answer_f1 confidence"],
])("%s", (goal, names) => {
  expect(names.split(" ").filter((name) => guess(name) !== goal)).toEqual([]);
});
