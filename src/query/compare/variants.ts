// A condition that `--by` has merged from several: its value on a seed, or on an instance, is the mean of theirs.
import type { Unit } from "../../stats/contrast";
import { meanOf } from "../../stats/summary";
import { seedKey } from "../counted";
import type { Group } from "./groups";
import type { Reading, Readings } from "./samples";

/** A seed that one variant lost is lost for all, since the mean of the rest would be another quantity. */
function mergedReading(group: Group, parts: Map<Group, Reading>, unit: Unit): Reading {
  const own = (group.variants ?? []).map((variant) => ({ variant, reading: parts.get(variant) as Reading }));
  const valuesOn = (seed: string): (number | null)[] =>
    own
      .filter(({ variant }) => variant.runs.some((run) => seedKey(run) === seed))
      .map(({ variant, reading }) => reading.values[[...variant.sampled.keys()].indexOf(seed)] ?? null);
  const seeds = [...group.sampled.keys()];
  const values = seeds.map(valuesOn).map((each) => (each.includes(null) ? null : meanOf(each as number[])));
  if (unit === "seed") {
    const scored = seeds.flatMap((seed, at) => (values[at] === null ? [] : [[seed, values[at] as number] as const]));
    return { sample: new Map(scored), values, scores: new Map() };
  }
  const scores: Reading["scores"] = new Map();
  for (const [id, sides] of own.flatMap(({ reading }) => [...reading.scores]))
    scores.set(
      id,
      [...(scores.get(id) ?? []), ...sides].sort((a, b) => a.score - b.score),
    );
  const sample = new Map(Array.from(scores, ([id, sides]) => [id, meanOf(sides.map(({ score }) => score))]));
  return { sample, values, scores };
}

export async function readVariants(groups: Group[], read: (some: Group[]) => Promise<Readings>): Promise<Readings> {
  const readings = await read(groups.flatMap((group) => group.variants ?? group));
  const { of: parts, unit } = readings;
  const readingOf = (group: Group): Reading => parts.get(group) ?? mergedReading(group, parts, unit);
  return { ...readings, of: new Map(groups.map((group) => [group, readingOf(group)])) };
}
