// What a tuning has found. Its figures are those of its race, whose seeds the exploring never used.
import type { BatchRecord } from "../../runs/batch/record";
import { lineupOf } from "../../runs/batch/steering";
import type { TuningSteering } from "../../runs/batch/tuning";
import { readCondition } from "../../runs/conditions";
import type { Interval } from "../../stats/student";
import { edgesOf, type RangeEdge } from "../../stats/tuning/axes";
import { isGain } from "../../stats/tuning/gain";
import { toTrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { compare } from "../compare/compare";
import type { CompareContext, ComparedCondition, Comparison } from "../compare/comparison";
import { runCommand } from "../run/command";
import { tunedIn } from "./explored";
import type { Landscape } from "./landscape";

export interface TunedBest {
  condition: string;
  /** All of them, tuned or not. */
  params: JsonObject;
  n: number;
  mean: number | null;
  ci95: Interval | null;
}

export interface TunedGain {
  /** `none`: not shown to be better. `defaults`: they are the best. `untested`: there is nothing to test by. */
  outcome: "better" | "none" | "defaults" | "untested";
  /** The best less the defaults. */
  difference: number | null;
  ci95: Interval | null;
  n: number;
}

export interface TuningResult {
  batch: string;
  /** Null until the exploring is over. */
  best: TunedBest | null;
  /** Null without `best`, or if a tuned param has no default. */
  gain: TunedGain | null;
  /** The ranges at whose ends `best` lies. */
  edges: RangeEdge[];
  /** It runs `best`. */
  command: string | null;
  /** Each tuned param's share of the metric's variation. Null if the results do not show that. */
  importance: Record<string, number> | null;
  /** Of the race. Null until that has a run. */
  comparison: Comparison | null;
}

/** A param that does less than this may lie anywhere, at an edge too. */
const NEGLIGIBLE_SHARE = 0.01;

function gainOf(best: ComparedCondition | undefined, comparison: Comparison | null, defaults: string): TunedGain {
  const gap = best?.vs_baseline;
  const figures = { difference: gap?.difference ?? null, ci95: gap?.ci95 ?? null, n: gap?.n_pairs ?? 0 };
  if (best?.condition === defaults) return { outcome: "defaults", ...figures };
  if (!comparison || gap?.p == null) return { outcome: "untested", ...figures };
  // The difference is over the seeds that both have. The race also holds against the best those that it alone lost.
  const rival = comparison.conditions.find(({ condition }) => condition === defaults);
  const hasLost = best?.lost_seeds.some((seed) => rival?.seeds.includes(seed) && !rival.lost_seeds.includes(seed));
  const isShown = hasLost ? rival?.beaten_by?.condition === best?.condition : isGain(gap, comparison.goal);
  return { outcome: isShown ? "better" : "none", ...figures };
}

async function raceOf(context: CompareContext, batch: string): Promise<Comparison | null> {
  try {
    return await compare(context, { batch });
  } catch (error) {
    if (toTrialbookError(error).code === "not_found") return null;
    throw error;
  }
}

export async function tuningResult(
  context: CompareContext,
  batch: BatchRecord,
  { axes, set, defaults }: TuningSteering,
  landscape: Landscape | undefined,
): Promise<TuningResult> {
  const { home } = context.index.reader;
  const shares = landscape?.importance;
  const importance = shares ? Object.fromEntries(axes.map(({ name }, at) => [name, shares[at] as number])) : null;
  const [favourite] = lineupOf(home, batch)?.conditions ?? [];
  if (!favourite)
    return { batch: batch.id, best: null, gain: null, edges: [], command: null, importance, comparison: null };

  const comparison = await raceOf(context, batch.id);
  const leader = comparison?.conditions.find(({ n }) => n > 0);
  const { condition = favourite, n = 0, mean = null, ci95 = null } = leader ?? {};
  const params = readCondition(home, condition)?.params ?? {};
  const tuned = tunedIn(axes, params);
  // A name such as HEAD will move on.
  const rev = batch.rev && (/[0-9a-f]{40,64}$/.exec(batch.fetch_ref)?.[0] ?? batch.rev);
  const matters = ({ name }: RangeEdge): boolean => (importance?.[name] ?? 1) >= NEGLIGIBLE_SHARE;
  return {
    batch: batch.id,
    best: { condition, params, n, mean, ci95 },
    gain: defaults ? gainOf(leader, comparison, defaults) : null,
    edges: edgesOf(axes, tuned).filter(matters),
    command: runCommand({ experiment: batch.experiment, rev, params: { ...set, ...tuned } }),
    importance,
    comparison,
  };
}
