// Runs gathered by condition, and what sets the conditions apart.

import { isLive } from "../../runs/run/state";
import { type Json, type JsonObject, stringifyJson, stringifySorted } from "../../system/formats/json";
import { pairsApart } from "../../text/apart";
import { shortSource } from "../../text/format";
import { countedBySeed, lostSeeds, seedKey } from "../counted";
import { flatParams } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { changedRun } from "../run/stats";
import type { ComparedCondition } from "./comparison";

/** A run with the params and seed that a regrouping gave it. */
export interface FiledRun extends IndexedRun {
  /** Stands for its condition, and is stored nowhere. */
  filedUnder?: string;
  /** All that it was given, but for its seed. */
  variant?: string;
}

export interface Group {
  /** It stands for the group: its condition, experiment, source and params are the group's. */
  newest: IndexedRun;
  runs: IndexedRun[];
  /** By seed, its newest completed run. */
  sampled: Map<string, IndexedRun>;
  /** Set if a regrouping has put runs of one seed and different settings here. Each of them counts. */
  variants?: Group[];
}

export function countedRuns(group: Group): IndexedRun[] {
  return (group.variants ?? [group]).flatMap(({ sampled }) => [...sampled.values()]);
}

export function pendingOf({ runs }: Group): number {
  return runs.filter(({ state }) => isLive(state)).length;
}

/** The seeds whose runs all ended without completing. */
export function failedSeeds({ runs, sampled }: Group): string[] {
  return lostSeeds(runs, sampled);
}

/** `members` are oldest first. */
function groupOf(members: FiledRun[]): Group {
  const last = members.at(-1) as FiledRun;
  const newest = last.filedUnder ? changedRun(last, { condition: last.filedUnder }) : last;
  return { newest, runs: members, sampled: countedBySeed(members) };
}

function withVariants(members: FiledRun[]): Group {
  const group = groupOf(members);
  if (members[0]?.variant === undefined) return group;
  const cells = new Set(members.map((run) => `${seedKey(run)} ${run.variant}`));
  if (cells.size === new Set(members.map(seedKey)).size) return group;
  return { ...group, variants: [...Map.groupBy(members, ({ variant }) => variant).values()].map(groupOf) };
}

/** `runs` are newest first. When `pooled`, conditions that differ only in their source are one. */
export function groupRuns(runs: FiledRun[], pooled: boolean): Group[] {
  const keyOf = (run: FiledRun): string =>
    pooled ? stringifySorted([run.experiment, run.params]) : (run.filedUnder ?? run.condition);
  // Oldest first, so that equal means stay in the order of the sweep.
  return [...Map.groupBy(runs.toReversed(), keyOf).values()].map(withVariants);
}

type Head = Pick<IndexedRun, "condition" | "experiment" | "source" | "params">;

export type Identity = Pick<ComparedCondition, "settings" | "label">;

export interface Distinctions {
  varying: string[];
  common: JsonObject;
  /** For each group. */
  identities: Identity[];
}

/** Where two would read alike, the condition's id tells them apart. */
function labelled(heads: Head[], settings: JsonObject[]): Identity[] {
  const labels = pairsApart(settings).map((pairs, at) => pairs || (heads[at] as IndexedRun).experiment);
  const alike = Map.groupBy(labels, (label) => label);
  return labels.map((label, at) => ({
    settings: settings[at] as JsonObject,
    label: alike.get(label)?.length === 1 ? label : `${heads[at]?.condition.slice(0, 8)} ${label}`,
  }));
}

export function distinctLabels(heads: Head[]): string[] {
  return distinctionsOf(
    heads.map((newest) => ({ newest })),
    false,
  ).identities.map(({ label }) => label);
}

export function distinctionsOf(groups: { newest: Head }[], pooled: boolean): Distinctions {
  const heads = groups.map(({ newest }) => newest);
  const flat = heads.map(({ params }) => flatParams(params));
  const names = [...new Set(flat.flatMap((params) => [...params.keys()]))];
  const differs = (values: (Json | undefined)[]): boolean =>
    values.some((value) => value !== values[0] && stringifyJson(value) !== stringifyJson(values[0]));
  const columns = new Map<string, (Json | undefined)[]>();
  const addOwn = (name: string, values: string[]): unknown =>
    columns.set(names.includes(name) ? `(${name})` : name, values);
  const experiments = heads.map(({ experiment }) => experiment);
  const sources = heads.map(({ source }) => shortSource(source));
  if (differs(experiments)) addOwn("experiment", experiments);
  const versions = new Set(sources.map((source, at) => source + experiments[at]));
  if (!pooled && versions.size > new Set(experiments).size) addOwn("source", sources);
  const common: [string, Json][] = [];
  for (const name of names) {
    const values = flat.map((params) => params.get(name));
    if (differs(values)) columns.set(name, values);
    else common.push([name, values[0] as Json]);
  }
  const settings = groups.map((_, at) =>
    Object.fromEntries(
      [...columns].flatMap(([name, values]) => (values[at] === undefined ? [] : [[name, values[at]]])),
    ),
  );
  return { varying: [...columns.keys()], common: Object.fromEntries(common), identities: labelled(heads, settings) };
}
