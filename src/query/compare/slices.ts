// Where the leader and one rival differ: on each slice of the instances.
import type { Sample, TestRule } from "../../stats/contrast";
import { testSlice } from "../../stats/slices";
import { meanOf } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import type { CompareContext, Slice, Slices } from "./comparison";
import type { Group } from "./groups";
import { clustered, type InstanceLabels, instanceLabels, instanceReadings } from "./labels";
import type { Reading, Readings } from "./samples";

const MOST_SLICES = 200;

export interface Slicing {
  key: string;
  clusters: InstanceLabels | undefined;
  rule: TestRule;
  baseline: Group | undefined;
}

export async function slicesBetween(
  context: CompareContext,
  [leader, rival]: [Group, Group],
  all: Readings[],
  { key, clusters, rule, baseline }: Slicing,
): Promise<Slices> {
  const readings = instanceReadings(all);
  const labels = await instanceLabels(context, [leader, rival], key);
  // The results chose the leader, and unless there is a baseline its rival too.
  const others = readings.of.size - 1;
  const pairs = baseline === leader || baseline === rival ? others : (others * (others + 1)) / 2;
  const [ours, theirs] = [leader, rival].map((one) => (readings.of.get(one) as Reading).sample) as [Sample, Sample];
  const shared = [...ours.keys()].filter((id) => theirs.has(id));
  const members = Map.groupBy(shared, (id) => labels.get(id) ?? null);
  if (members.size > MOST_SLICES) {
    const message = `${key} has ${members.size} values, which is over the limit of ${MOST_SLICES} slices`;
    throw new TrialbookError("usage", message, `Slice by a coarser key. If items share it, try --cluster ${key}.`);
  }
  const slices = Array.from(members, ([value, ids]): Slice => {
    const within = (sample: Sample): Sample => new Map(ids.map((id) => [id, sample.get(id) as number]));
    const [a, b] = [within(ours), within(theirs)];
    const [ourMean, theirMean] = [meanOf([...a.values()]), meanOf([...b.values()])];
    const { p, ci95, differs } = testSlice(clustered(a, clusters), clustered(b, clusters), rule, members.size * pairs);
    const isAhead = ourMean > theirMean === (readings.measure.goal === "max");
    const outcome = differs ? (isAhead ? "better" : "worse") : "undecided";
    return {
      value,
      n: ids.length,
      leader: ourMean,
      rival: theirMean,
      difference: ourMean - theirMean,
      ci95,
      p,
      outcome,
    };
  });
  const inOrder = new Intl.Collator("en", { numeric: true }).compare;
  slices.sort((a, b) => Number(a.value === null) - Number(b.value === null) || inOrder(a.value ?? "", b.value ?? ""));
  const [metric, tests] = [readings.measure.label, members.size * pairs];
  return { key, metric, leader: leader.newest.condition, rival: rival.newest.condition, tests, slices };
}
