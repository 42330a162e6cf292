// Reads one measure from each condition: a value for each seed or, for an instance score, for each instance.
import { numeric } from "../../runs/events/tally";
import type { Sample, Unit } from "../../stats/contrast";
import { meanOf } from "../../stats/summary";
import { countedValue } from "../counted";
import { readInstances } from "../events/instances";
import type { IndexedRun } from "../run/run";
import type { CompareContext, FlipSide } from "./comparison";
import type { Group } from "./groups";
import type { Measure } from "./measures";
import { bestStep, seriesOf, valuesAt } from "./steps";

export interface Reading {
  sample: Sample;
  /** For each sampled run; null where it has no finite value. */
  values: (number | null)[];
  /** By instance, its score in each run that has one. Empty unless the unit is the instance. */
  scores: Map<string, FlipSide[]>;
}

export interface Readings {
  measure: Measure;
  unit: Unit;
  of: Map<Group, Reading>;
  /** Every instance that any run closed, scored or not. */
  instanceIds: Set<string>;
  /** Runs that did not log the measure at the anchor's step, and gave an earlier value. */
  offStep: number;
}

const INSTANCE = "instance/";

export const isInstanceScore = ({ name, stat }: Measure): boolean => stat === "last" && name.startsWith(INSTANCE);

export function summaryValue(
  run: Pick<IndexedRun, "metric_stats" | "cost_usd" | "duration_s">,
  { name, stat }: Measure,
): number | undefined {
  if (stat === "run") return numeric(name === "cost_usd" ? run.cost_usd : run.duration_s);
  return Object.hasOwn(run.metric_stats, name) ? numeric(run.metric_stats[name]?.[stat]) : undefined;
}

function bySeed({ sampled }: Group, values: (number | null)[]): Reading {
  const sample = new Map<string, number>();
  [...sampled.keys()].forEach((seed, at) => {
    if (values[at] !== null) sample.set(seed, values[at] as number);
  });
  return { sample, values, scores: new Map() };
}

const summaryValues = ({ sampled }: Group, measure: Measure): (number | null)[] =>
  [...sampled.values()].map((run) => countedValue(summaryValue(run, measure)));

/** One run's score for each instance, over its repeats. `closed` gains every instance, scored or not. */
export async function instanceMeans(runDir: string, measure: Measure, closed?: Set<string>): Promise<Sample> {
  const name = measure.name.slice(INSTANCE.length);
  const means = new Map<string, number>();
  for (const [id, repeats] of Map.groupBy(await readInstances(runDir), (instance) => instance.id)) {
    closed?.add(id);
    const values = repeats.flatMap((instance) => countedValue(numeric(instance.scores[name])) ?? []);
    if (values.length > 0) means.set(id, meanOf(values));
  }
  return means;
}

/** An instance's repeats are averaged within each run, and then its runs are. */
async function byInstance({ index }: CompareContext, group: Group, into: Readings): Promise<Reading> {
  const scores = new Map<string, FlipSide[]>();
  for (const run of group.sampled.values()) {
    for (const [id, score] of await instanceMeans(index.reader.home.runDir(run), into.measure, into.instanceIds))
      scores.set(id, [...(scores.get(id) ?? []), { score, run: run.id }]);
  }
  // Sorted, so that the same scores in another order of runs have the very same mean.
  for (const sides of scores.values()) sides.sort((a, b) => a.score - b.score);
  const sample = new Map([...scores].map(([id, sides]) => [id, meanOf(sides.map(({ score }) => score))]));
  return { sample, values: summaryValues(group, into.measure), scores };
}

async function atAnchor(context: CompareContext, group: Group, anchor: Measure, into: Readings): Promise<Reading> {
  const values: (number | null)[] = [];
  for (const run of group.sampled.values()) {
    const step = bestStep(await seriesOf(context, run, anchor.name), anchor.stat === "min" ? "min" : "max");
    const series = await seriesOf(context, run, into.measure.name);
    const value = step === undefined ? null : countedValue(valuesAt(series, [step])[0]);
    if (value !== null && !series.x.includes(step as number)) into.offStep++;
    values.push(value);
  }
  return bySeed(group, values);
}

/** `anchor` moves only a metric's last value: a minimum, a maximum and an instance score have no step to move to. */
export async function readMeasure(
  context: CompareContext,
  groups: Group[],
  measure: Measure,
  anchor: Measure | undefined,
): Promise<Readings> {
  const readings: Readings = { measure, unit: "seed", of: new Map(), instanceIds: new Set(), offStep: 0 };
  const isLast = measure.stat === "last";
  if (isInstanceScore(measure)) {
    for (const group of groups) readings.of.set(group, await byInstance(context, group, readings));
    // With no such score it is an ordinary metric that happens to be named so.
    if ([...readings.of.values()].some(({ sample }) => sample.size > 0)) return { ...readings, unit: "instance" };
  }
  for (const group of groups) {
    const moved = anchor && isLast && (await atAnchor(context, group, anchor, readings));
    readings.of.set(group, moved || bySeed(group, summaryValues(group, measure)));
  }
  return readings;
}
