// What a reader should know before trusting a verdict.

import { isImported } from "../../runs/run/record";
import { isConstant, type TestRule } from "../../stats/contrast";
import { type JsonObject, stringifyJson } from "../../system/formats/json";
import { plural } from "../../text/format";
import { seedKey } from "../counted";
import { type IndexedRun, isOfPlainExperiment } from "../run/run";
import type { ComparedCondition } from "./comparison";
import { failedSeeds, type Group } from "./groups";
import type { Measure } from "./measures";
import { type Readings, wholeInstances } from "./samples";

export interface Study {
  rows: ComparedCondition[];
  groups: Group[];
  /** Of the first metric. */
  readings: Readings;
  further: Readings[];
  rule: TestRule;
  /** The metric whose best step the others are read at. */
  anchor: Measure | undefined;
}

const MOST_NAMED = 5;

type Note = string | false;

const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
const sampledRuns = (groups: Group[]): IndexedRun[] => groups.flatMap(({ sampled }) => [...sampled.values()]);

function sizeNotes({ rows, readings: { unit, measure } }: Study): Note[] {
  const count = (test: (row: ComparedCondition) => boolean): number => rows.filter(test).length;
  const [single, constant] = [
    count(({ n }) => n === 1),
    count(({ n, values }) => n > 1 && isConstant(values.filter((value) => value !== null))),
  ];
  const empty = count(({ n, pending, standing }) => n === 0 && pending === 0 && standing !== "failing");
  const level = count(({ test, p, difference, sd }) => test === "paired" && p === null && difference === 0 && sd !== 0);
  const pending = sum(rows.map((row) => row.pending));
  return [
    single > 0 && `n is 1 in ${plural(single, "condition")}: one ${unit} has no spread, so no interval and no p.`,
    unit === "seed" &&
      constant > 0 &&
      `The seed seems unused: every seed gave the same ${measure.label} in ${plural(constant, "condition")}. ` +
        "With no variance on either side there is no p. If the code is random, seed it from $ADB_SEED.",
    level > 0 &&
      `The leader's values recur exactly in ${plural(level, "other condition")}, so the params that differ may be unused.`,
    empty > 0 && `The verdict leaves out ${plural(empty, "condition")} with no finite value of ${measure.label}.`,
    pending > 0 && `${plural(pending, "run")} still to finish may change this.`,
  ];
}

/** Why the table's column of failed runs adds up to another number than the runs that were lost. */
function besideFailed({ rows, groups }: Study, lost: number): string {
  const failing = (group: Group): number =>
    failedSeeds(group).filter((seed) => group.runs.some((run) => run.state === "failed" && seedKey(run) === seed))
      .length;
  const [column, byFailure] = [sum(rows.map(({ failed }) => failed)), sum(groups.map(failing))];
  const parts = [
    column > byFailure && `also counts ${plural(column - byFailure, "run")} whose seed was run again`,
    lost > byFailure && column > 0 && `leaves out the ${lost - byFailure} that did not fail but stopped`,
  ].filter(Boolean);
  return parts.length > 0 ? ` The column "failed" ${parts.join(", and ")}.` : "";
}

const BIAS = "If the losses are not by chance, the means are biased.";

/** What one metric lacks in the runs that completed. */
function valueNotes(readings: Readings, bias: string): Note[] {
  const { measure, of, instances, offStep } = readings;
  const valueless = sum([...of.values()].map(({ values }) => values.filter((value) => value === null).length));
  const incomplete = instances.keys.length - wholeInstances(readings);
  return [
    valueless > 0 &&
      `Lost because ${measure.label} is NaN, infinite or missing: ${plural(valueless, "completed run")}. ${bias}`,
    incomplete > 0 &&
      `Lost to an error, NaN or absence in some run: ${incomplete} of ${plural(instances.keys.length, "instance")}. ` +
        "Each test uses the instances that both conditions scored.",
    offStep > 0 &&
      `${plural(offStep, "run")} did not log ${measure.label} at the chosen step; the latest value before it is used.`,
  ];
}

function lossNotes(study: Study): Note[] {
  const { rows, groups, readings, further, rule } = study;
  const { unit } = readings;
  const failed = sum(groups.map((group) => failedSeeds(group).length));
  const held = rule === "anytime" && unit === "seed" ? " A seed that a condition lost counts against its lead." : "";
  const bias = BIAS + held;
  const failing = rows.filter(({ standing }) => standing === "failing");
  return [
    ...failing.slice(0, MOST_NAMED).map(({ label, seeds, lost_seeds: lost }) => {
      const tried = new Set([...seeds, ...lost]).size;
      return `${label} is left out of the verdict: it gave no value on ${lost.length} of its ${tried} seeds.`;
    }),
    failed > 0 && `Lost to failure or interruption: ${plural(failed, "run")}. ${bias}${besideFailed(study, failed)}`,
    ...valueNotes(readings, bias),
    ...further.flatMap((one) => valueNotes(one, BIAS)),
  ];
}

/** A last value is the same however often a run was resumed. A best one, a time and a cost are not. */
function checkpointNote({ groups, readings, further, anchor }: Study): Note {
  const resumed = sampledRuns(groups).filter((run) => run.from_checkpoint).length;
  const measures = [readings, ...further].map(({ measure }) => measure).concat(anchor ?? []);
  const partial = new Set(measures.filter(({ stat }) => stat !== "last").map(({ label }) => label));
  return (
    resumed > 0 &&
    partial.size > 0 &&
    `In ${plural(resumed, "run")} that went on from a checkpoint, only the last attempt counts toward ${[...partial].join(" and ")}.`
  );
}

export function environmentNote(envs: JsonObject[]): Note {
  const keys = new Set(envs.flatMap(Object.keys));
  const differing = [...keys].filter((key) => new Set(envs.map((env) => stringifyJson(env[key] ?? null))).size > 1);
  return (
    differing.length > 0 &&
    `The machine or environment differs between runs as well (${differing.join(", ")}), and may explain a difference.`
  );
}

function originNotes({ groups, rule }: Study): Note[] {
  const runs = sampledRuns(groups);
  const batches = groups.reduce(
    (most, group) => Math.max(most, new Set(sampledRuns([group]).map(({ batch }) => batch)).size),
    0,
  );
  const plain = runs.filter(isOfPlainExperiment).length;
  return [
    environmentNote([...new Set(runs.map(({ env }) => env))]),
    rule === "fixed" &&
      batches > 1 &&
      `The data came in ${batches} batches. Adding runs until there is a winner overstates it: ` +
        "five looks turn 5% false winners into 17%. Use the anytime rule, or confirm a narrow win on fresh seeds.",
    plain > 0 &&
      `Not frozen: ${plural(plain, "plain run")}, whose supporting files may have changed unseen. ` +
        "Add a workload.yaml to freeze them.",
  ];
}

export function guessNote({ label, goal, guessed }: Measure, canDeclare = true): Note {
  return (
    guessed &&
    `Nothing says which way ${label} is better, so ${goal === "max" ? "higher" : "lower"} is assumed. ` +
      (canDeclare ? "Give the goal, or declare it under results in workload.yaml." : "Give the goal to change that.")
  );
}

export function notesOn(study: Study): string[] {
  const { measure } = study.readings;
  const pick =
    measure.picked === true &&
    `Nothing says which metric decides, so ${measure.label} does. Name another to change that.`;
  const guess = guessNote(measure, !sampledRuns(study.groups).some(isImported));
  const notes = new Set([
    pick,
    guess,
    ...sizeNotes(study),
    ...lossNotes(study),
    checkpointNote(study),
    ...originNotes(study),
  ]);
  return [...notes].filter((note) => note !== false);
}
