// A condition that `--by` has merged from several: its value on a seed, or on an instance, is the mean of theirs.
import { meanOf } from "../../stats/summary";
import { seedKey } from "../counted";
import type { Group } from "./groups";
import type { Reading, Readings } from "./samples";

/** A seed that one variant lost is lost for all, since the mean of the rest would be another quantity. */
function mergedReading(group: Group, parts: Map<Group, Reading>): Reading {
  const own = (group.variants ?? []).map((variant) => ({ variant, reading: parts.get(variant) as Reading }));
  const valuesOn = (seed: string): (number | null)[] =>
    own
      .filter(({ variant }) => variant.runs.some((run) => seedKey(run) === seed))
      .map(({ variant, reading }) => reading.values[[...variant.sampled.keys()].indexOf(seed)] ?? null);
  const seeds = [...group.sampled.keys()];
  const values = seeds.map(valuesOn).map((each) => (each.includes(null) ? null : meanOf(each as number[])));
  const scored = seeds.flatMap((seed, at) => (values[at] === null ? [] : [[seed, values[at] as number] as const]));
  return { sample: new Map(scored), values };
}

export async function readVariants(groups: Group[], read: (some: Group[]) => Promise<Readings>): Promise<Readings> {
  const readings = await read(groups.flatMap((group) => group.variants ?? group));
  const { of: parts, unit } = readings;
  // A merged condition's instances are read over the runs of all its variants.
  const wholes = unit === "instance" && groups.some(({ variants }) => variants) ? await read(groups) : undefined;
  const readingOf = (group: Group): Reading => {
    const own = parts.get(group) ?? mergedReading(group, parts);
    return wholes ? { ...(wholes.of.get(group) as Reading), values: own.values } : own;
  };
  return { ...(wholes ?? readings), of: new Map(groups.map((group) => [group, readingOf(group)])) };
}
