// A tuning's result in sentences, for the terminal and its page alike.
import { plural } from "../../text/format";
import type { Comparison } from "../compare/comparison";
import { conditionOf, Rounding, reachOf } from "../compare/words";
import type { TunedBest, TunedGain, TuningResult } from "./result";

function estimateLine({ n, mean, ci95 }: TunedBest, comparison: Comparison): string {
  const rounding = new Rounding(comparison, comparison.metric);
  const interval = ci95 ? `, 95% interval ${rounding.interval(ci95)},` : "";
  const basis = comparison.unit === "seed" ? plural(n, "fresh seed") : `${plural(n, "instance")}, on fresh seeds`;
  return `${comparison.metric} ${rounding.number(mean, reachOf(ci95))}${interval} over ${basis}.`;
}

function gainLine({ outcome, difference, ci95 }: TunedGain, comparison: Comparison): string {
  if (outcome === "defaults") return "These are the defaults: nothing that was found did better.";
  const defaults = conditionOf(comparison, comparison.baseline);
  if (difference === null || !defaults) return "The defaults gave no value to set against it.";
  const rounding = new Rounding(comparison, comparison.metric);
  const change = rounding.change({ difference, ci95 });
  const finding = { better: "a real gain", none: "not shown to be a gain", untested: "with no spread to test it by" };
  return `The defaults give ${rounding.number(defaults.mean, defaults.sd)}. On the same ${comparison.unit}s the difference is ${change}, ${finding[outcome]}.`;
}

export function resultLines({ best, gain, comparison }: TuningResult): string[] {
  if (!best) return [];
  if (!comparison || best.n === 0) return ["They are the model's choice, and no fresh seed has confirmed them."];
  return [estimateLine(best, comparison), ...(gain ? [gainLine(gain, comparison)] : [])];
}

export function edgeLines({ edges }: TuningResult): string[] {
  return edges.map(
    ({ name, end }) => `The best ${name} is at the ${end} end of its range, so a wider range may do better.`,
  );
}
