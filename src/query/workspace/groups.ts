// Runs gathered by the values of some fields.
import type { RunRef } from "../../runs/home";
import { isLive } from "../../runs/run/state";
import { TrialbookError } from "../../system/errors";
import { type Json, stringifyJson } from "../../system/formats/json";
import { plural, shortId } from "../../text/format";
import { countedBySeed, seedKey } from "../counted";
import type { Field } from "../filter/fields";
import { Query } from "../filter/sql";
import { loadRuns, matching } from "../index/rows";
import type { Snapshot } from "../index/snapshot";
import type { IndexedRun } from "../run/run";
import { chosenFields, fieldValue } from "../table/columns";
import { allOf, checkedFilter, fieldIs, type Narrowing } from "./view";

const MOST_GROUPED_RUNS = 20_000;

export interface Grouping extends Narrowing {
  /** Fields separated by commas. */
  group: string;
  sort?: string;
}

export interface RunGroup {
  /** Short, and the same whatever else is shown. */
  key: string;
  /** One for each field. */
  values: (Json | undefined)[];
  runs: IndexedRun[];
}

/** A run with several tags is in the group of each. */
function valuesOf(run: IndexedRun, field: Field): (Json | undefined)[] {
  if (field.kind !== "run" || field.name !== "tags") return [fieldValue(run, field) ?? undefined];
  return run.tags.length > 0 ? run.tags : [undefined];
}

/** In the order of their first runs under `sort`. */
export function groupsOf(
  snapshot: Snapshot,
  grouping: Grouping,
): { fields: Field[]; groups: RunGroup[]; runs: IndexedRun[] } {
  const { db, vocabulary } = snapshot;
  const fields = chosenFields(snapshot, grouping.group);
  const query = new Query(vocabulary, { where: checkedFilter(snapshot, grouping), sort: grouping.sort });
  const numbers = matching(db, query, MOST_GROUPED_RUNS + 1);
  if (numbers.length > MOST_GROUPED_RUNS) {
    const message = `grouping is limited to ${plural(MOST_GROUPED_RUNS, "run")}, and more match`;
    throw new TrialbookError("usage", message, "Choose an experiment, or narrow the filter.");
  }
  const runs = loadRuns(db, numbers);
  const groups = new Map<string, RunGroup>();
  for (const run of runs) {
    const places = fields.reduce<RunGroup["values"][]>(
      (starts, field) => starts.flatMap((start) => valuesOf(run, field).map((value) => [...start, value])),
      [[]],
    );
    for (const values of places) {
      const text = stringifyJson(values);
      if (!groups.has(text)) groups.set(text, { key: Bun.hash(text).toString(36), values, runs: [] });
      groups.get(text)?.runs.push(run);
    }
  }
  return { fields, groups: [...groups.values()], runs };
}

/** Those that a mean is of: by the rule of every verdict, each condition's newest completed run of each seed. */
export function countedIn({ runs }: RunGroup): IndexedRun[] {
  const oldestFirst = runs.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const conditions = Map.groupBy(oldestFirst, ({ condition }) => condition);
  return [...conditions.values()].flatMap((own) => [...countedBySeed(own).values()]);
}

/**
 * Those that its line is of: the counted, and the live whose seeds are not counted yet.
 * A group with neither, such as the failed runs, shows them all.
 */
export function drawnIn(group: RunGroup): IndexedRun[] {
  const runs = [...group.runs.filter(({ state }) => isLive(state)), ...countedIn(group)];
  const drawn = [...new Map(runs.map((run) => [`${run.condition} ${seedKey(run)}`, run])).values()];
  return drawn.length > 0 ? drawn : group.runs;
}

/** The filter that picks a group's runs out of those that were grouped. */
export function filterFor(fields: Field[], { values }: RunGroup): string {
  const short = (field: Field, value: Json | undefined): Json | undefined =>
    field.kind === "run" && field.name === "condition" ? shortId(String(value)) : value;
  return allOf(fields.map((field, at) => fieldIs(field, short(field, values[at]))));
}

export interface Members {
  key: string;
  filter: string;
  runs: Pick<IndexedRun, "id" | "state">[];
  drawn: RunRef[];
}

/** The runs of the groups that have these keys. */
export function membersOf(snapshot: Snapshot, { keys, ...grouping }: Grouping & { keys: string[] }): Members[] {
  const { fields, groups } = groupsOf(snapshot, grouping);
  const wanted = new Set(keys);
  return groups
    .filter(({ key }) => wanted.has(key))
    .map((group) => ({
      key: group.key,
      filter: filterFor(fields, group),
      runs: group.runs.map(({ id, state }) => ({ id, state })),
      drawn: drawnIn(group).map(({ id, condition }) => ({ id, condition })),
    }));
}
