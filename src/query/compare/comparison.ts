// What a comparison is asked, and what it answers. Fields are only ever added.
import type { Project } from "../../catalog/project/project";
import type { Contrast, TestRule, Unit } from "../../stats/contrast";
import type { Interval } from "../../stats/student";
import type { Goal, Summary } from "../../stats/summary";
import type { Conclusion, Fate } from "../../stats/verdict";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { RunIndex } from "../run-index";

export interface CompareContext {
  index: RunIndex;
  env: Env;
  /** Gives the order of an experiment's results, and its parents. */
  project: Project | undefined;
}

export interface CompareRequest {
  /** By default, every experiment that `where` matches, or without that the one that ran last. */
  experiment?: string;
  /** The first decides. By default, the declared results. */
  metric?: string[];
  /** Of the first metric. */
  goal?: Goal;
  where?: string;
  /** A filter, an experiment's id, or `parent`. */
  baseline?: string;
  /** `newest`, `all`, `pooled`, or the start of a source's hash. */
  source?: string;
  /** `max(NAME)` or `min(NAME)`: metrics are read at that step. */
  at?: string;
  /** Adds `flips`. */
  instances?: boolean;
  /** The start of the id of the condition that `flips` sets against the leader. */
  against?: string;
  /** By default `anytime` if earlier results chose some of the sampled seeds, and otherwise `fixed`. */
  rule?: TestRule;
  /** A difference in the first metric that is too small to matter. */
  margin?: number;
  /** Only its runs or, of a race, those that the race counts. */
  batch?: string;
  /** The fields whose values make a condition, in place of all its params. */
  by?: string[];
  /** The field that holds each run's seed, and is then no part of its condition. */
  seed_from?: string;
  /** A key of the instances' `meta`. Adds `slices`. */
  slice?: string;
  /** A key of the instances' `meta`. Those that share its value count as one observation. */
  cluster?: string;
}

export interface Estimate extends Summary {
  /** This condition less the baseline. */
  vs_baseline: Contrast | null;
}

/** Its own estimate is that of the first metric, and `p`, `test`, `n_pairs` and `difference` are against the leader. */
export interface ComparedCondition extends Estimate {
  condition: string;
  experiment: string;
  source: string | null;
  params: JsonObject;
  /** Its values of what `varying` names. */
  settings: JsonObject;
  /** Those on one short line, which no other condition has. */
  label: string;
  p: number | null;
  test: Contrast["test"];
  n_pairs: number | null;
  difference: number | null;
  standing: Fate;
  /** The condition that beats it, and by what p. Under the fixed rule that is the leader. */
  beaten_by: { condition: string; p: number } | null;
  failed: number;
  /** Runs that are queued or under way. */
  pending: number;
  /** The newest completed run of each seed, and the first metric in each; null where it has no finite value. */
  runs: string[];
  values: (number | null)[];
  /** The seeds of those runs, and those whose runs ended with no finite value. */
  seeds: string[];
  lost_seeds: string[];
  /** Only where `by` has merged several runs of one seed: all that count. `values` then has their means. */
  merged_runs?: string[];
  metrics: Record<string, Estimate>;
}

export interface ComparedMetric {
  name: string;
  goal: Goal;
  unit: Unit;
}

export interface TopUp {
  conditions: string[];
  seeds: number[];
  /** How many of those pairs have no completed run. */
  runs: number;
}

export interface RaceOffer {
  conditions: string[];
  /** Whether they are the best of many, so that only fresh seeds should count. */
  fresh: boolean;
  /** Set if the comparison counts only the seeds from this one on. */
  fresh_from?: number;
  metric: string;
  goal: Goal;
  margin?: number;
  max_replicates: number;
}

/** A score, averaged over replicates, and a run whose transcript shows the difference. */
export interface FlipSide {
  score: number;
  run: string;
}

export interface Flips {
  metric: string;
  leader: string;
  rival: string;
  /** Of the instances that both have, how many the leader does better, worse and equally on. */
  better: number;
  worse: number;
  same: number;
  /** The leader's losses first, and within each kind the widest. */
  instances: { id: string; better: boolean; leader: FlipSide; rival: FlipSide }[];
}

export interface Slice {
  /** Null for the instances that have none. */
  value: string | null;
  /** The instances that both conditions scored, and each one's mean over them. */
  n: number;
  leader: number;
  rival: number;
  difference: number;
  /** Both allow for the number of tests. */
  ci95: Interval | null;
  p: number | null;
  /** Of the leader. */
  outcome: "better" | "worse" | "undecided";
}

export interface Slices {
  key: string;
  metric: string;
  leader: string;
  rival: string;
  /** The slices, times the pairs of conditions that the results could have put forward. */
  tests: number;
  slices: Slice[];
}

export interface Comparison {
  verdict: "winner" | "undecided";
  outcome: Conclusion;
  rule: TestRule;
  margin: number | null;
  winner: string | null;
  unit: Unit;
  notes: string[];
  /** Best first. */
  conditions: ComparedCondition[];
  /** Null where several are compared, a baseline's aside. */
  experiment: string | null;
  metric: string;
  goal: Goal;
  metrics: ComparedMetric[];
  at: string | null;
  /** The params that differ, after `experiment` and `source` if those do. */
  varying: string[];
  common: JsonObject;
  baseline: string | null;
  /** Those that could be tested and are not beaten, or whose first runs are still to come. */
  contenders: string[];
  /** Those with one value. */
  untested: string[];
  /** In all, for each contender. Only the one that fits `unit` is given. */
  replicates_needed: number | null;
  instances_needed: number | null;
  /** What to run next, as `POST /runs` takes it. */
  top_up: TopUp | null;
  /** A race of the contenders, as `POST /races` takes it. */
  race: RaceOffer | null;
  flips?: Flips;
  slices?: Slices;
  /** Set if `n` counts the clusters of this key, and not instances. */
  cluster?: string;
}

export interface CompareView extends CompareRequest {
  /** The heat map's params. */
  x?: string;
  y?: string;
  format?: string;
  offset?: number;
}
