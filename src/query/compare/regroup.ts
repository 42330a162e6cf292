// Files runs under other conditions and seeds than they were recorded with, for one comparison.

import { isImported } from "../../runs/run/record";
import { TrialbookError } from "../../system/errors";
import { type Json, type JsonObject, stringifyJson, stringifySorted } from "../../system/formats/json";
import { sha256 } from "../../system/hash";
import { clip, listed, plural, shortId } from "../../text/format";
import { seedKey } from "../counted";
import { splitFields } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { changedRun } from "../run/stats";
import type { CompareRequest } from "./comparison";
import { type FiledRun, type Group, groupRuns } from "./groups";
import { bareName, type GivenSettings, settingNamed, settingsOf, settingValue } from "./settings";

const SEED_NAME = /(^|[._-])(seed|random[_-]state)$/i;
/** Where a run wrote, or what it was called. Loggers record these among the params. */
const LABEL_NAME =
  /(^|\.)((out|output|log|logging|save|run|work|ckpt|checkpoint)s?_?(dir|path|folder)|(run|exp)_?(name|id)|timestamp)$/i;
/** They keep conditions apart in any case. */
const ALWAYS_APART = ["experiment", "source"];
const MOST_FIELDS = 20;
const MOST_EXAMINED = 100;

const isLogged = (name: string): boolean => name.startsWith("logged_params.");
const spelled = (value: Json | undefined): string => stringifyJson(value ?? null);

function namesThatDiffer(all: GivenSettings[]): string[] {
  const names = new Set(all.flatMap((settings) => [...settings.keys()]));
  return [...names].filter((name) => all.some((one) => spelled(one.get(name)) !== spelled(all[0]?.get(name))));
}

/** Under their bare names, where those are distinct. */
function asParams(entries: [string, Json | undefined][]): JsonObject {
  const counts = Map.groupBy(entries, ([name]) => bareName(name));
  const nameOf = (name: string): string => (counts.get(bareName(name))?.length === 1 ? bareName(name) : name);
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[nameOf(name), value]])));
}

/** A setting that looks like a seed, and differs between the runs. */
function likelySeed(runs: IndexedRun[]): string | undefined {
  return namesThatDiffer(runs.map(settingsOf)).find((name) => SEED_NAME.test(name));
}

/** For conditions that have one run each, as they do when the seed is a flag of the command. */
export function seedHint(groups: Group[]): string[] {
  const single = groups.filter(({ sampled }) => sampled.size === 1).slice(0, MOST_EXAMINED);
  const name = likelySeed(single.map(({ newest }) => newest));
  return name ? [`The runs differ in ${name}. If that is their seed, say so with --seed-from ${name}.`] : [];
}

/** For imported runs that are each a condition only by a label or a seed: the other params that differ. */
function impliedFields(runs: IndexedRun[]): string[] {
  if (!runs.every(isImported) || new Set(runs.map(({ condition }) => condition)).size * 2 <= runs.length) return [];
  const differing = namesThatDiffer(runs.map(settingsOf));
  const fields = differing.filter((name) => !LABEL_NAME.test(name) && !SEED_NAME.test(name));
  const keys = runs.map(settingsOf).map((settings) => fields.map((name) => spelled(settings.get(name))).join());
  const isRepeated = new Set(keys).size * 2 <= runs.length;
  return fields.length < differing.length && fields.length <= MOST_FIELDS && isRepeated ? fields : [];
}

export class Regrouping {
  readonly notes: string[] = [];
  private readonly by: string[] | undefined;
  private readonly seed: string | undefined;

  private constructor(runs: IndexedRun[], by: string[], seedFrom: string | undefined) {
    const known = new Set(runs.flatMap((run) => [...settingsOf(run).keys()]));
    const names = by.filter((text) => !ALWAYS_APART.includes(text)).map((text) => settingNamed(text, known));
    this.by = by.length > 0 ? [...new Set(names)] : undefined;
    const guess = seedFrom ? undefined : likelySeed(runs);
    const isUsable = guess && !names.some((name) => SEED_NAME.test(name)) && !this.wrongSeedIn(runs, guess);
    this.seed = seedFrom ? settingNamed(seedFrom, known) : isUsable ? guess : undefined;
    if (isUsable) this.notes.push(`${guess} is taken for the seed. Name another with --seed-from.`);
    const wrong = this.seed && this.wrongSeedIn(runs, this.seed);
    if (wrong) throw new TrialbookError("usage", wrong, "Take the seed from a field of whole numbers.");
  }

  /** Undefined if the request asks for none, and the runs need none. */
  static of(runs: IndexedRun[], { by = [], seed_from }: CompareRequest): Regrouping | undefined {
    const fields = by.flatMap(splitFields);
    if (fields.length > MOST_FIELDS)
      throw new TrialbookError("usage", `${fields.length} fields are over the limit of ${MOST_FIELDS}`, "Give fewer.");
    const seedFrom = seed_from?.trim() || undefined;
    if (fields.length === 0 && !seedFrom) fields.push(...impliedFields(runs));
    return fields.length > 0 || seedFrom ? new Regrouping(runs, fields, seedFrom) : undefined;
  }

  /** What it merges or cannot place is added to the notes. */
  apply(runs: IndexedRun[]): FiledRun[] {
    const rests = new Map<FiledRun, GivenSettings>();
    const filed = runs.map((run) => {
      const settings = settingsOf(run);
      const seed = this.seed ? ((settingValue(run, settings, this.seed) ?? null) as IndexedRun["seed"]) : run.seed;
      const rest = new Map([...settings].filter(([name, value]) => !this.isSeed(name, value, seed)));
      const params = asParams(
        this.by?.map((name) => [name, settingValue(run, settings, name)]) ??
          [...rest].filter(([name]) => !isLogged(name)),
      );
      const filedUnder = sha256(stringifySorted([run.experiment, run.source, params]));
      const variant = stringifySorted(Object.fromEntries(rest));
      const one: FiledRun = changedRun(run, { params, seed, filedUnder, variant });
      rests.set(one, rest);
      return one;
    });
    this.noteLosses(filed, rests);
    return filed;
  }

  /** A script often takes its seed as a flag and logs it too. */
  private isSeed(name: string, value: Json, seed: IndexedRun["seed"]): boolean {
    if (this.seed === undefined) return false;
    const isAlike = SEED_NAME.test(name) || bareName(name) === bareName(this.seed);
    return name === this.seed || (isAlike && value === seed);
  }

  private wrongSeedIn(runs: IndexedRun[], name: string): string | undefined {
    for (const run of runs) {
      const value = settingValue(run, settingsOf(run), name) ?? 0;
      if (!Number.isInteger(value) && typeof value !== "bigint")
        return `${name} is ${clip(spelled(value), 60)} in run ${shortId(run.id)}, which is no seed`;
    }
    return undefined;
  }

  private noteLosses(filed: FiledRun[], rests: Map<FiledRun, GivenSettings>): void {
    const unseeded = filed.filter(({ seed }) => seed === null).length;
    if (this.seed && unseeded > 0)
      this.notes.push(`${this.seed} is missing from ${plural(unseeded, "run")}, each of which pairs with no other.`);
    const differingIn = (keyOf: (run: FiledRun) => string): string[] => {
      const cells = [...Map.groupBy(filed, keyOf).values()];
      return [...new Set(cells.flatMap((cell) => namesThatDiffer(cell.map((run) => rests.get(run) as GivenSettings))))];
    };
    const merged = differingIn(({ filedUnder }) => `${filedUnder}`);
    if (merged.length === 0) return;
    const isAveraged = differingIn((run) => run.filedUnder + seedKey(run)).length > 0;
    this.notes.push(
      `Runs that differ in ${listed(merged)} are merged${isAveraged ? ", and averaged within each seed" : ""}. ` +
        "If that matters, and not every condition has the same mix, add it to --by.",
    );
  }
}

export interface Compared {
  groups: Group[];
  regrouping: Regrouping | undefined;
}

/** The conditions that a baseline's runs make: the compared ones that hold some, and others with ids of their own. */
export function groupsBeside({ groups, regrouping }: Compared, runs: IndexedRun[]): Group[] {
  const holders = new Map(groups.flatMap((group) => group.runs.map(({ id }) => [id, group])));
  const inside = new Set(runs.flatMap(({ id }) => holders.get(id) ?? []));
  const held = new Set(runs.filter(({ id }) => holders.has(id)).map(({ condition }) => condition));
  const outside = runs.filter(({ condition }) => !held.has(condition));
  const filed = regrouping?.apply(outside).map((run) => changedRun(run, { filedUnder: sha256(`${run.filedUnder}`) }));
  return [...inside, ...groupRuns(filed ?? outside, false)].filter(({ sampled }) => sampled.size > 0);
}
