// The catalog beside what its runs came to: as a list, and as a graph.
import type { Experiment } from "../catalog/experiments/experiment";
import { type ExperimentRecord, recordOf } from "../catalog/experiments/metadata";
import type { Outcome } from "./experiment-runs";
import { type GraphLayout, layOut } from "./layout";

export interface Entry extends ExperimentRecord {
  outcome?: Outcome;
}

export interface GraphNode {
  /** Absent for a parent that is missing, or that the graph leaves out. */
  entry?: Entry;
  missing: boolean;
  /** How its result differs from the best of its parents' results for the same metric. */
  change?: { by: number; better: boolean };
  /** No other experiment of its family has a better result for that metric, and some have a worse one. */
  best: boolean;
}

export interface Graph extends GraphLayout {
  nodes: Record<string, GraphNode>;
  /** How many experiments are left out, being older than those drawn. */
  omitted: number;
}

const MOST_NODES = 2000;

export function entriesOf(experiments: Experiment[], outcomes: Map<string, Outcome>): Entry[] {
  return experiments.map((experiment) => ({ ...recordOf(experiment), outcome: outcomes.get(experiment.id) }));
}

/** Those whose id and title hold every word of `query`, in any letter case. */
export function search(experiments: Experiment[], query: string): Experiment[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return experiments;
  return experiments.filter(({ id, title }) => {
    const text = `${id} ${title}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** The experiment `id` with its ancestors and its descendants. */
export function lineageOf(experiments: Experiment[], id: string): Experiment[] {
  const links = experiments.flatMap((child) => child.based_on.map((parent) => [parent, child.id] as const));
  const reach = (from: 0 | 1): Set<string> => {
    const next = Map.groupBy(links, (link) => link[from]);
    const reached = new Set([id]);
    for (const one of reached) for (const link of next.get(one) ?? []) reached.add(link[1 - from] as string);
    return reached;
  };
  const family = reach(0).union(reach(1));
  return experiments.filter((experiment) => family.has(experiment.id));
}

/** Each family: the experiments that are joined by their parents, even by a missing one. By id, its number. */
export function familiesOf(experiments: Experiment[]): Map<string, number> {
  const links = experiments.flatMap(({ id, based_on }) =>
    based_on.flatMap((parent) => [
      [id, parent],
      [parent, id],
    ]),
  );
  const kin = Map.groupBy(links, ([from]) => from);
  const families = new Map<string, number>();
  for (const [family, { id }] of experiments.entries()) {
    const reached = new Set(families.has(id) ? [] : [id]);
    for (const one of reached) {
      families.set(one, family);
      for (const [, other] of kin.get(one) ?? []) reached.add(other as string);
    }
  }
  return families;
}

/** Results that compare have the same `measure`, and the higher `merit` is the better. */
function scoreOf(
  outcome: Outcome | undefined,
  family: number | undefined,
): { measure: string; merit: number; sign: number } | undefined {
  const result = outcome?.result;
  if (!result?.goal || !Number.isFinite(result.value)) return undefined;
  const sign = result.goal === "max" ? 1 : -1;
  return { measure: `${family} ${result.goal} ${result.metric}`, merit: sign * result.value, sign };
}

/** Draws the newest of `shown`, which is all or part of `catalog`. The best is judged among all that have `outcomes`. */
export function graphOf(shown: Experiment[], catalog: Experiment[], outcomes: Map<string, Outcome>): Graph {
  const entries = entriesOf(shown.slice(0, MOST_NODES), outcomes);
  const drawn = new Map(entries.map((entry) => [entry.id, entry]));
  const known = new Set(catalog.map(({ id }) => id));
  const layout = layOut(entries);
  const families = familiesOf(catalog);
  const scoreAt = new Map(catalog.map(({ id }) => [id, scoreOf(outcomes.get(id), families.get(id))]));
  const scores = [...scoreAt.values()].filter((score) => score !== undefined);
  const tops = new Map<string, number>();
  for (const [measure, rivals] of Map.groupBy(scores, (score) => score.measure)) {
    const merits = rivals.map(({ merit }) => merit);
    if (Math.max(...merits) > Math.min(...merits)) tops.set(measure, Math.max(...merits));
  }
  const nodeOf = (id: string): GraphNode => {
    const entry = drawn.get(id);
    const score = scoreAt.get(id);
    if (!entry || !score) return { entry, missing: !known.has(id), best: false };
    const parents = entry.based_on.map((parent) => scoreAt.get(parent));
    const gain =
      score.merit - Math.max(...parents.map((one) => (one?.measure === score.measure ? one.merit : -Infinity)));
    const change = Number.isFinite(gain) && gain !== 0 ? { by: gain * score.sign, better: gain > 0 } : undefined;
    return { entry, missing: false, change, best: tops.get(score.measure) === score.merit };
  };
  const nodes = Object.fromEntries(layout.places.map(({ id }) => [id, nodeOf(id)]));
  return { ...layout, nodes, omitted: shown.length - entries.length };
}
