// What instances' `meta` says of them: which cluster and which slice each is in.
import { byCluster } from "../../stats/clusters";
import type { Sample } from "../../stats/contrast";
import { suggest, TrialbookError } from "../../system/errors";
import { toText } from "../../system/formats/json";
import { clip, plural } from "../../text/format";
import { readInstances } from "../events/instances";
import { flatParams } from "../filter/fields";
import type { CompareContext, CompareRequest } from "./comparison";
import { countedRuns, type Group } from "./groups";
import type { Readings } from "./samples";

/** By an instance's id. */
export type InstanceLabels = ReadonlyMap<string, string>;

/** Of the first metric that is an instance score. */
export function instanceReadings(all: Readings[]): Readings {
  const readings = all.find(({ unit }) => unit === "instance");
  if (readings) return readings;
  const hint = "Compare a score that instance events carry, as the metric instance/NAME.";
  throw new TrialbookError("usage", `${all[0]?.measure.label} is not an instance score`, hint);
}

export async function instanceLabels(
  { index }: CompareContext,
  groups: Group[],
  given: string,
): Promise<InstanceLabels> {
  const [labels, known] = [new Map<string, string>(), new Set<string>()];
  for (const run of groups.flatMap(countedRuns)) {
    for (const { id, meta } of await readInstances(index.reader.home.runDir(run))) {
      const flat = flatParams(meta ?? {});
      if (labels.size === 0) for (const key of flat.keys()) known.add(key);
      const value = flat.get(given) ?? flat.get(given.replace(/^meta\./, "")) ?? null;
      if (value === null) continue;
      const [label, earlier] = [toText(value), labels.get(id)];
      labels.set(id, label);
      if (earlier === undefined || earlier === label) continue;
      const message = `the ${given} of instance ${clip(id, 60)} is both "${clip(earlier, 60)}" and "${clip(label, 60)}"`;
      throw new TrialbookError("usage", message, "Choose a key that describes the item, and not the run's answer.");
    }
  }
  if (labels.size > 0) return labels;
  const hint = known.size > 0 ? suggest(given, [...known]) : 'Add "meta": {"topic": "algebra"} to their data.';
  throw new TrialbookError("usage", `no instance has "${given}" in its meta`, hint);
}

/** An instance with no label is a cluster of its own. */
export function clustered(sample: Sample, clusters: InstanceLabels | undefined): Sample {
  return clusters ? byCluster(sample, (id) => (clusters.has(id) ? `in ${clusters.get(id)}` : `only ${id}`)) : sample;
}

/** Two means are compared by their clusters, so each keeps only the instances that all have. */
export function inClusters(readings: Readings, clusters: InstanceLabels | undefined): Readings {
  if (!clusters || readings.unit !== "instance") return readings;
  const samples = [...readings.of.values()].map(({ sample }) => sample).filter(({ size }) => size > 0);
  const shared = (sample: Sample): Sample => new Map([...sample].filter(([id]) => samples.every((one) => one.has(id))));
  const of = new Map(readings.of);
  for (const [group, reading] of of) of.set(group, { ...reading, sample: clustered(shared(reading.sample), clusters) });
  return { ...readings, of };
}

/** Undefined unless the request asks for them. `notes` gains what they mean for the table. */
export async function clustersOf(
  context: CompareContext,
  { cluster: key }: CompareRequest,
  deciding: Readings,
  notes: string[],
): Promise<InstanceLabels | undefined> {
  if (!key) return undefined;
  const clusters = await instanceLabels(context, [...instanceReadings([deciding]).of.keys()], key);
  const [values, alone] = [new Set(clusters.values()).size, deciding.instances.keys.length - clusters.size];
  notes.push(
    `The tests count clusters: ${plural(clusters.size, "instance")} share ${plural(values, "value")} of ${key}` +
      `${alone > 0 ? `, and ${alone} with none count singly` : ""}. Each mean is of the instances that every condition scored.`,
  );
  return clusters;
}
