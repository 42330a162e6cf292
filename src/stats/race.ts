// A race: which seeds to run next, and when it is over. It keeps no state, so a race can be taken up from its runs alone.
import { isConstant, type Sample, type Unit } from "./contrast";
import type { Goal } from "./summary";
import { type Judgement, judge, MOST_LOST, type SeedRecord, type Standing } from "./verdict";

export interface Entrant extends SeedRecord {
  sample: Sample;
  /** For each scored seed, a figure that changes if the seed matters. */
  values: readonly number[];
  /** Seeds whose runs are yet to end. */
  pending: readonly string[];
  /** Those of `lost` that failed before the race began, and so deserve another try. */
  stale: readonly string[];
}

export interface RaceRules {
  goal: Goal;
  unit: Unit;
  margin?: number;
  /** All that a condition may get, in order. */
  seeds: readonly number[];
}

/** `level`: the contenders agree on every seed. `failures`: they have left fewer than two. */
export type RaceEnding = "winner" | "equivalent" | "unused seed" | "level" | "failures" | "limit";

export interface RaceState extends Judgement {
  /** The entrants that still get seeds. */
  running: number[];
  /** What they lack, seed by seed. Empty if there is an ending. */
  due: Iterable<{ index: number; seed: number }>;
  /** It is final once no run is pending. */
  ending?: RaceEnding;
}

export const MAX_RACE_CONDITIONS = 200;
export const MAX_RACE_SEEDS = 1000;
export const USUAL_RACE_SEEDS = 50;

/** Under the anytime rule, fewer seeds show nothing. */
export const FIRST_SEEDS = 4;
const SEEDS_TO_SEEM_UNUSED = 3;
/** Passes and failures repeat by chance, and so do ties. */
export const SEEDS_TO_TRUST_A_TIE = 8;

function ignoreSeed(entrants: readonly Entrant[]): boolean {
  const isPassOrFail = entrants.every(({ values }) => values.every((value) => value === 0 || value === 1));
  const enough = isPassOrFail ? SEEDS_TO_TRUST_A_TIE : SEEDS_TO_SEEM_UNUSED;
  return entrants.every(({ values }) => values.length >= enough && isConstant(values));
}

function endingOf(entrants: readonly Entrant[], running: Standing[], { outcome }: Judgement): RaceEnding | undefined {
  const own = running.map(({ index }) => entrants[index] as Entrant);
  const isWhole = running.every(({ fate }) => fate !== "empty");
  if (outcome !== "undecided" && isWhole) return outcome;
  if (running.length < 2) return "failures";
  if (ignoreSeed(own)) return "unused seed";
  const isLevel = running.slice(1).every(({ contrast: gap }) => gap?.difference === 0 && gap.sd === 0);
  return isLevel && own.every(({ scored }) => scored.length >= SEEDS_TO_TRUST_A_TIE) ? "level" : undefined;
}

function* lacking(entrants: readonly Entrant[], running: number[], seeds: readonly number[]): RaceState["due"] {
  const had = running.map((index) => {
    const { scored, lost, pending } = entrants[index] as Entrant;
    return new Set([...scored, ...lost, ...pending]);
  });
  for (const seed of seeds) {
    for (const [at, index] of running.entries()) if (!had[at]?.has(String(seed))) yield { index, seed };
  }
}

export function lookAtRace(entrants: readonly Entrant[], { goal, unit, margin, seeds }: RaceRules): RaceState {
  const samples = entrants.map(({ sample }) => sample);
  const judgement = judge(samples, goal, unit, { rule: "anytime", margin, seeds: entrants });
  const staying = judgement.standings.filter(({ fate }) => fate !== "beaten" && fate !== "failing");
  const running = staying.map(({ index }) => index).sort((a, b) => a - b);
  const retries = judgement.standings.flatMap(({ index, fate }) => {
    const { stale, lost } = entrants[index] as Entrant;
    const isHopeless = fate === "beaten" || lost.length - stale.length >= MOST_LOST;
    return isHopeless ? [] : stale.map((seed) => ({ index, seed: Number(seed) }));
  });
  if (retries.length > 0) return { ...judgement, running, due: retries };
  const [isAnyDue] = lacking(entrants, running, seeds);
  const ending = endingOf(entrants, staying, judgement) ?? (isAnyDue ? undefined : "limit");
  return { ...judgement, running, due: ending ? [] : lacking(entrants, running, seeds), ending };
}
