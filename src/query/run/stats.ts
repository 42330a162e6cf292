// A run's metric stats, packed as the index keeps them. A run with thousands is unpacked only as far as it is read.
import { lastValues, type MetricStats } from "../../runs/events/tally";
import { Cache } from "../../system/cache";
import { sha256 } from "../../system/hash";
import type { IndexedRun } from "./run";

type Stats = Record<string, MetricStats>;
type Measured = Pick<IndexedRun, "metric_stats">;

/** The names of a run's metrics, each with its place. Runs that have the same share one. */
export type Places = ReadonlyMap<string, number>;

export interface PackedStats {
  /** For each place: last, min, max and count. */
  numbers: Float64Array;
  /** The stats that are not four finite numbers. Their places in `numbers` hold NaN. */
  others: Stats;
}

export const STATS_WIDTH = 4;
/** A run with more metrics than this is wide. */
export const FEW_METRICS = 50;

const packs = new WeakMap<Measured, PackedStats & { places: Places }>();

const lists = new Cache<Places>(({ size }) => 120 * size);

/** The same object for the same names. */
export function placesOf(names: string[]): Places {
  const key = sha256(JSON.stringify(names));
  return lists.get(key) ?? lists.set(key, new Map(names.map((name, place) => [name, place])));
}

/** In the order of the keys. */
export function packStats(stats: Stats): PackedStats {
  const all = Object.entries(stats);
  const numbers = new Float64Array(STATS_WIDTH * all.length).fill(Number.NaN);
  const others = all.filter(([, { last, min, max, count }], place) => {
    if (!(Number.isFinite(last) && Number.isFinite(min) && Number.isFinite(max) && Number.isFinite(count))) return true;
    const at = STATS_WIDTH * place;
    numbers[at] = last as number;
    numbers[at + 1] = min as number;
    numbers[at + 2] = max as number;
    numbers[at + 3] = count;
    return false;
  });
  return { numbers, others: Object.fromEntries(others) };
}

export function statsAt({ numbers, others }: PackedStats, name: string, place: number): MetricStats {
  const [at, last] = [STATS_WIDTH * place, numbers[STATS_WIDTH * place] as number];
  if (Number.isNaN(last)) return others[name] as MetricStats;
  return { last, min: numbers[at + 1] as number, max: numbers[at + 2] as number, count: numbers[at + 3] as number };
}

function unpacked(pack: PackedStats, places: Places): Stats {
  const stats: Stats = {};
  for (const [name, place] of places) {
    const value = statsAt(pack, name, place);
    if (name === "__proto__") Object.defineProperty(stats, name, { value, enumerable: true });
    else stats[name] = value;
  }
  return stats;
}

/** Gives the run its `metric_stats` and `metrics`. */
export function attachStats(run: IndexedRun, pack: PackedStats, places: Places): void {
  if (places.size <= FEW_METRICS) {
    run.metric_stats = unpacked(pack, places);
    run.metrics = lastValues(run.metric_stats);
    return;
  }
  let stats: Stats | undefined;
  let metrics: IndexedRun["metrics"] | undefined;
  packs.set(run, { ...pack, places });
  Object.defineProperties(run, {
    metric_stats: { enumerable: true, get: () => (stats ??= unpacked(pack, places)) },
    metrics: { enumerable: true, get: () => (metrics ??= lastValues(unpacked(pack, places))) },
  });
}

/** As `{ ...run, ...changes }`, but it unpacks nothing. */
export function changedRun<Base extends Measured, Changes extends object>(run: Base, changes: Changes): Base & Changes {
  const pack = packs.get(run);
  if (!pack) return { ...run, ...changes };
  const copy = Object.assign(Object.defineProperties({} as Base, Object.getOwnPropertyDescriptors(run)), changes);
  packs.set(copy, pack);
  return copy;
}

/** Use this and those below on many runs: `metric_stats` unpacks all of a run's. */
export function statsOf(run: Measured, name: string): MetricStats | undefined {
  const pack = packs.get(run);
  if (!pack) return Object.hasOwn(run.metric_stats, name) ? run.metric_stats[name] : undefined;
  const place = pack.places.get(name);
  return place === undefined ? undefined : statsAt(pack, name, place);
}

/** In the order that they are met. */
export function metricNames(runs: readonly Measured[]): Set<string> {
  const [names, seen] = [new Set<string>(), new Set<Places>()];
  for (const run of runs) {
    const places = packs.get(run)?.places;
    if (places && seen.has(places)) continue;
    if (places) seen.add(places);
    for (const name of places?.keys() ?? Object.keys(run.metric_stats)) names.add(name);
  }
  return names;
}

export function firstMetrics(run: Measured, count: number): string[] {
  return [...(packs.get(run)?.places.keys() ?? Object.keys(run.metric_stats).values()).take(count)];
}

/** How many values the runs logged in all. */
export function valueCount(runs: readonly Measured[]): number {
  let total = 0;
  for (const run of runs) {
    const { numbers = [], others = run.metric_stats } = packs.get(run) ?? {};
    for (let at = STATS_WIDTH - 1; at < numbers.length; at += STATS_WIDTH) total += numbers[at] || 0;
    for (const { count } of Object.values(others)) total += count;
  }
  return total;
}

/** The metrics whose stats pass `test` in some run. */
export function metricsWhere(runs: readonly Measured[], test: (stats: MetricStats) => boolean): string[] {
  const having = (run: Measured, name: string): boolean => {
    const stats = statsOf(run, name);
    return stats !== undefined && test(stats);
  };
  const found = new Set<string>();
  /** For each list of names, those that have not passed yet. */
  const open = new Map<Places, string[]>();
  for (const run of runs) {
    const places = packs.get(run)?.places;
    const names = places ? (open.get(places) ?? [...places.keys()]) : Object.keys(run.metric_stats);
    const failed = names.filter((name) => !(having(run, name) && found.add(name)));
    if (places) open.set(places, failed);
  }
  return [...found];
}
