// What a comparison is asked, and what it answers. Fields are only ever added.
import type { Project } from "../../catalog/project/project";
import type { Contrast, Unit } from "../../stats/contrast";
import type { Goal, Summary } from "../../stats/summary";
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
  failed: number;
  /** Runs that are queued or under way. */
  pending: number;
  /** The newest completed run of each seed, and the first metric in each; null where it has no finite value. */
  runs: string[];
  values: (number | null)[];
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

export interface Comparison {
  verdict: "winner" | "undecided";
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
  /** The leader, and those that it has not beaten. */
  contenders: string[];
  /** In all, for each contender. Only the one that fits `unit` is given. */
  replicates_needed: number | null;
  instances_needed: number | null;
  /** What to run next, as `POST /runs` takes it. */
  top_up: TopUp | null;
  flips?: Flips;
}

export interface CompareView extends CompareRequest {
  /** The heat map's params. */
  x?: string;
  y?: string;
  format?: string;
  offset?: number;
}
