// Reads one measure from each condition: a value for each seed or, for an instance score, for each instance.
import { numeric } from "../../runs/events/tally";
import type { Sample, Unit } from "../../stats/contrast";
import { type NumberedSample, Numbering } from "../../stats/numbered";
import { countedValue } from "../counted";
import type { IndexedRun } from "../run/run";
import { statsOf } from "../run/stats";
import type { CompareContext } from "./comparison";
import { countedRuns, type Group } from "./groups";
import { type InstanceScores, instanceScores } from "./instance-scores";
import type { Measure } from "./measures";
import { bestStep, onStepsOf, seriesOf, valuesAt } from "./steps";

export interface Reading {
  sample: Sample;
  /** For each sampled run; null where it has no finite value. */
  values: (number | null)[];
  /** Set if the unit is the instance. */
  scores?: InstanceScores;
}

export interface Readings {
  measure: Measure;
  unit: Unit;
  of: Map<Group, Reading>;
  /** Every instance that any run closed, scored or not. */
  instances: Numbering;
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
  return numeric(statsOf(run, name)?.[stat]);
}

function bySeed({ sampled }: Group, values: (number | null)[]): Reading {
  const sample = new Map<string, number>();
  [...sampled.keys()].forEach((seed, at) => {
    if (values[at] !== null) sample.set(seed, values[at] as number);
  });
  return { sample, values };
}

const summaryValues = ({ sampled }: Group, measure: Measure): (number | null)[] =>
  [...sampled.values()].map((run) => countedValue(summaryValue(run, measure)));

/** One run's score for each instance, over its repeats. Its numbering also has those that the run left unscored. */
export async function instanceMeans(runDir: string, measure: Measure): Promise<NumberedSample> {
  return (await instanceScores([runDir], measure.name.slice(INSTANCE.length), new Numbering())).sample;
}

async function byInstance({ index }: CompareContext, group: Group, into: Readings): Promise<Reading> {
  const runDirs = countedRuns(group).map((run) => index.reader.home.runDir(run));
  const scores = await instanceScores(runDirs, into.measure.name.slice(INSTANCE.length), into.instances);
  return { sample: scores.sample, values: summaryValues(group, into.measure), scores };
}

/** How many instances every run has scored, in each condition that has scored any. */
export function wholeInstances({ of, instances }: Readings): number {
  const scored = [...of].filter(([, { scores }]) => scores?.sample.size);
  const wholeIn = new Int32Array(instances.keys.length);
  for (const [group, { scores }] of scored) {
    const runs = countedRuns(group).length;
    const { sample, counts } = scores as InstanceScores;
    for (let at = 0; at < sample.size; at++) {
      if (counts[at] === runs) (wholeIn[sample.numbers[at] as number] as number)++;
    }
  }
  return wholeIn.reduce((whole, count) => whole + Number(count === scored.length), 0);
}

async function atAnchor(context: CompareContext, group: Group, anchor: Measure, into: Readings): Promise<Reading> {
  const values: (number | null)[] = [];
  for (const run of group.sampled.values()) {
    const scale = await seriesOf(context, run, anchor.name);
    const step = bestStep(scale, anchor.stat === "min" ? "min" : "max");
    const series = await onStepsOf(context, run, await seriesOf(context, run, into.measure.name), scale);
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
  const readings: Readings = { measure, unit: "seed", of: new Map(), instances: new Numbering(), offStep: 0 };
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
