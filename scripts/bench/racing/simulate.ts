// Races and gates on made-up noise, decided by the product's own rules. The same seed gives the same rates.
import { type GateRules, lookAtGate, type SeedPair } from "../../../src/stats/gate";
import { type Entrant, lookAtRace, type RaceState } from "../../../src/stats/race";
import { normal, type Random, seededRandom } from "../../../src/stats/random";

export type Noise = (random: Random) => number;

/** Student's t with two degrees of freedom, whose variance is infinite. */
export const heavyTails: Noise = (random) => normal(random) / Math.sqrt(-Math.log(1 - random()));

export interface RaceCase {
  /** The true means. Higher is better. */
  means: number[];
  /** Null is a run that failed. By default the mean plus normal noise of sd 1. */
  value?: (random: Random, mean: number, index: number) => number | null;
  margin?: number;
}

export interface RaceEnd extends RaceState {
  runs: number;
  winner?: number;
}

const SEEDS = Array.from({ length: 60 }, (_, index) => index + 1);

/** It looks after each seed, which every condition that is still in has had. */
function race(random: Random, { means, value = (_, mean) => mean + normal(random), margin }: RaceCase): RaceEnd {
  const own = means.map(() => ({ sample: new Map<string, number>(), lost: [] as string[] }));
  const entrant = ({ sample, lost }: (typeof own)[number]): Entrant => ({
    ...{ sample, lost, pending: [], stale: [] },
    ...{ values: [...sample.values()], scored: [...sample.keys()] },
  });
  for (let runs = 0; ; ) {
    const state = lookAtRace(own.map(entrant), { goal: "max", unit: "seed", margin, seeds: SEEDS });
    const [next] = state.due;
    if (!next) return { ...state, runs, winner: state.ending === "winner" ? state.standings[0]?.index : undefined };
    for (const index of state.running) {
      const [got, side] = [value(random, means[index] as number, index), own[index]];
      if (got === null) side?.lost.push(String(next.seed));
      else side?.sample.set(String(next.seed), got);
    }
    runs += state.running.length;
  }
}

export function simulateRaces(trials: number, which: RaceCase): RaceEnd[] {
  const random = seededRandom(1);
  return Array.from({ length: trials }, () => race(random, which));
}

export function simulateGates(
  trials: number,
  margin: number,
  pair: (random: Random) => SeedPair,
): { outcome: string; seeds: number }[] {
  const [random, rules] = [seededRandom(1), { goal: "max", margin, most: 50 } satisfies GateRules];
  return Array.from({ length: trials }, () => {
    for (const pairs: SeedPair[] = []; ; pairs.push(pair(random))) {
      const { isOpen, outcome } = lookAtGate(pairs, rules);
      if (!isOpen) return { outcome, seeds: pairs.length };
    }
  });
}

export function shareOf<T>(all: T[], holds: (one: T) => boolean): number {
  return all.filter(holds).length / all.length;
}

/** `count` means, of which the first is `lead` ahead and the rest are `step` apart. */
export function ladder(count: number, lead: number, step = lead): number[] {
  return Array.from({ length: count }, (_, index) => (index === 0 ? 0 : -lead - (index - 1) * step));
}
