// What rows are called, and their colours.
import { type Json, stringifyJson } from "../../system/formats/json";
import { cutApart } from "../../text/apart";
import { clip, fullValue, shortSource } from "../../text/format";
import { flatParams, loggedValue } from "../filter/fields";
import type { IndexedRun } from "../run/run";

/** One thing that sets a row apart. `shown` is the part of `whole` that differs from the other rows'. */
export interface Setting {
  /** Empty for the experiment, which needs no label. */
  name: string;
  shown: string;
  whole: string;
}

export type Named = Pick<IndexedRun, "experiment" | "source" | "params" | "logged_params">;

const LONGEST_WHOLE = 2000;
const HUES = 8;

/** For each row, its values as settings. Long values of one name are cut to where they differ. */
export function settingsOf(rows: Map<string, Json>[]): Setting[][] {
  const texts = rows.map((row) => [...row].map(([name, value]) => ({ name, text: fullValue(value) })));
  const byName = [...Map.groupBy(texts.flat(), ({ name }) => name)];
  const cuts = new Map(byName.map(([name, all]) => [name, cutApart(all.map(({ text }) => text))]));
  return texts.map((row) =>
    row.map(({ name, text }) => ({ name, shown: cuts.get(name)?.(text) || '""', whole: clip(text, LONGEST_WHOLE) })),
  );
}

/** Its params, and those logged that are not among them. */
function paramsOf({ params, logged_params = {} }: Named): Map<string, Json> {
  const all = flatParams(params);
  for (const [name, value] of Object.entries(logged_params)) if (!all.has(name)) all.set(name, loggedValue(value));
  return all;
}

/** Each run's params that differ among the runs of its experiment, and its experiment and code if they differ. */
export function namesOf(runs: readonly Named[]): Setting[][] {
  const experiments = Map.groupBy(runs, ({ experiment }) => experiment);
  const names = new Map<Named, Map<string, Json>>();
  for (const [experiment, own] of experiments) {
    const sets = own.map(paramsOf);
    const differs = (name: string): boolean => new Set(sets.map((set) => stringifyJson(set.get(name)))).size > 1;
    const differing = [...new Set(sets.flatMap((set) => [...set.keys()]))].filter(differs);
    const ownCode = new Set(own.map(({ source }) => source)).size > 1;
    for (const [at, run] of own.entries()) {
      const set = sets[at] as Map<string, Json>;
      const name = new Map(differing.filter((key) => set.has(key)).map((key) => [key, set.get(key) as Json]));
      if (ownCode) name.set(set.has("source") ? "(source)" : "source", shortSource(run.source));
      names.set(run, experiments.size > 1 || name.size === 0 ? new Map([["", experiment], ...name]) : name);
    }
  }
  return settingsOf(runs.map((run) => names.get(run) as Map<string, Json>));
}

/**
 * A place in the palette of 16 for each key. It follows from the key, so it outlasts sorting and new runs, and it
 * moves only to keep clear of an earlier key's: the first eight all differ in hue.
 */
export function coloursOf(keys: readonly string[]): Map<string, number> {
  const colours = new Map<string, number>();
  const taken = new Set<number>();
  for (const [at, key] of keys.toSorted().entries()) {
    if (at % HUES === 0) taken.clear();
    let hue = Bun.hash.crc32(key) % HUES;
    while (taken.has(hue)) hue = (hue + 1) % HUES;
    taken.add(hue);
    colours.set(key, hue + (at & HUES));
  }
  return colours;
}
