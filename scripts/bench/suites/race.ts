// How often races and gates are wrong, and how many runs they take, in seeded simulations with noise of sd 1.
import type { SeedPair } from "../../../src/stats/gate";
import { normal, type Random } from "../../../src/stats/random";
import { meanOf } from "../../../src/stats/summary";
import type { Bench } from "../bench";
import { heavyTails, ladder, type RaceCase, shareOf, simulateGates, simulateRaces } from "../racing/simulate";

const TRIALS = 1000;

function measureRaces(bench: Bench): void {
  const equal: Record<string, RaceCase> = {
    "2 equal conditions": { means: [0, 0] },
    "The same with 8 far behind": { means: [0, 0, ...Array(8).fill(-5)] },
    "The same with heavy tails": { means: [0, 0], value: heavyTails },
  };
  for (const [name, which] of Object.entries(equal)) {
    const value = 100 * shareOf(simulateRaces(TRIALS, which), ({ winner }) => winner !== undefined);
    bench.row({ work: `${name}: false winners`, value, unit: "%", target: 5 });
  }
  const ladders = [
    ["10 conditions, 1 sd apart", ladder(10, 1), 100],
    ["20 conditions, the best 1 sd ahead, the rest 0.5 apart", ladder(20, 1, 0.5), 160],
  ] as const;
  for (const [name, means, target] of ladders) {
    const ends = simulateRaces(TRIALS, { means });
    const missed = 100 * shareOf(ends, ({ winner }) => winner !== 0);
    bench.row({ work: `${name}: the best is not found`, value: missed, unit: "%", target: 5 });
    bench.row({ work: `${name}: runs`, value: meanOf(ends.map(({ runs }) => runs)), unit: "runs", target });
  }
  const level = simulateRaces(TRIALS / 5, { means: Array(10).fill(0) });
  const dropped = 100 * meanOf(level.map(({ running }) => 1 - running.length / 10));
  bench.row({ work: "10 equal conditions: a given one is dropped", value: dropped, unit: "%" });
}

function measureGates(bench: Bench): void {
  const noisy =
    (loss: number) =>
    (random: Random): SeedPair => [normal(random) - loss, normal(random)];
  const passes = (random: Random): SeedPair => [Number(random() < 0.89), 1];
  const cases = [
    ["A loss just beyond a margin of 1 sd passes", simulateGates(TRIALS, 1, noisy(1.001)), "no worse", 5],
    ["A pass rate that falls from 1 to 0.89 passes a margin of 0.1", simulateGates(TRIALS, 0.1, passes), "no worse", 5],
    ["No change passes a margin of 1 sd", simulateGates(TRIALS, 1, noisy(0)), "no worse"],
    ["A loss of 3 sd fails a margin of 1 sd", simulateGates(TRIALS, 1, noisy(3)), "worse"],
  ] as const;
  for (const [work, ends, wanted, target] of cases) {
    bench.row({ work, value: 100 * shareOf(ends, ({ outcome }) => outcome === wanted), unit: "%", target });
    if (!target) bench.row({ work: "Its seeds a side", value: meanOf(ends.map(({ seeds }) => seeds)), unit: "seeds" });
  }
}

export async function measure(bench: Bench): Promise<void> {
  measureRaces(bench);
  measureGates(bench);
}
