import { describe, expect, test } from "bun:test";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { contrast } from "../../src/stats/contrast";
import { meanOf, summarize } from "../../src/stats/summary";
import { judge, sizeNeeded } from "../../src/stats/verdict";

const sample = (values: number[], first = 1) => new Map(values.map((value, at) => [String(first + at), value]));
const times = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));

describe("the rule", () => {
  test("three shared seeds are paired, two are not, and one value is not tested", () => {
    const a = sample([1, 2, 4, 7]);
    expect(contrast(a, sample([0, 1, 9], 2), "seed")).toMatchObject({ test: "paired", n_pairs: 3, difference: 1 });
    expect(contrast(a, sample([0, 1, 8], 3), "seed")).toMatchObject({ test: "welch", n_pairs: 2, difference: 0.5 });
    expect(contrast(a, sample([3]), "seed")).toMatchObject({ test: null, p: null, difference: 0.5 });
  });

  test("seeds that change nothing give no p, though instances that all agree do", () => {
    const [a, b] = [sample([0.1, 0.1, 0.1]), sample([0.7, 0.7, 0.7])];
    expect(summarize([...a.values()])).toMatchObject({ mean: 0.1, sd: 0 });
    expect(contrast(a, b, "seed")?.p).toBeNull();
    expect(contrast(a, sample([0.7, 0.7], 9), "seed")?.p).toBeNull();
    expect(contrast(a, b, "instance")?.p).toBe(0);
    expect(contrast(a, a, "instance")?.p).toBeNull();
  });

  test("a constant lead over seeds that matter wins", () => {
    expect(judge([sample([1, 5, 9]), sample([2, 6, 10])], "max", "seed").outcome).toBe("winner");
  });

  test("a leader that loses on the shared seeds does not win", () => {
    const { standings, outcome } = judge([sample([1, 2, 3, 100]), sample([2, 3.1, 4])], "max", "seed");
    expect(standings[1]?.contrast?.p).toBeLessThan(0.01);
    expect([standings[0]?.index, outcome]).toEqual([0, "undecided"]);
  });

  test.each(["min", "max"] as const)("an empty sample is last for %s, and a lone one wins nothing", (goal) => {
    const { standings, outcome } = judge([sample([]), sample([1, 2, 3])], goal, "seed");
    expect([standings.map(({ index }) => index), outcome]).toEqual([[1, 0], "undecided"]);
  });

  test("the size needed is that of the closest rival", () => {
    const rivals = [sample([0, 0, 0]), sample([-2, -1, 0]), sample([-1.5, -0.5, 0.5])];
    expect(sizeNeeded(judge(rivals.slice(0, 2), "max", "seed"))).toBe(10);
    expect(sizeNeeded(judge(rivals, "max", "seed"))).toBe(34);
  });
});

describe("in simulation", () => {
  function dice(seed: number) {
    const generator = xoroshiro128plus(seed);
    generator.jump();
    const uniform = () => uniformFloat64(generator);
    const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
    return { uniform, normal };
  }

  function rate(trials: number, happens: () => boolean) {
    const share = meanOf(times(trials, () => Number(happens())));
    if (process.env.SHOW_RATES) console.log(`${(100 * share).toFixed(1)}% of ${trials}`);
    return share;
  }

  test.each([
    [2, "shared", 10_000, 0.04],
    [2, "separate", 10_000, 0.035],
    [10, "shared", 2000, 0],
    [50, "shared", 500, 0],
  ])(
    "%d equal conditions on %s seeds have a false winner at most about 5%% of the time",
    (count, seeds, trials, least) => {
      const { normal } = dice(count);
      const share = rate(trials, () => {
        const samples = times(count, (at) => sample(times(5, normal), seeds === "shared" ? 1 : 10 * at));
        return judge(samples, "max", "seed").outcome === "winner";
      });
      expect(share).toBeLessThan(0.057);
      expect(share).toBeGreaterThanOrEqual(least);
    },
  );

  test.each([
    ["no run", 0.8, () => -1],
    ["any one run", 0.8, (chance: number) => Math.floor(10 * chance)],
    // The worst case: each of the nine tests is then a pair short.
    ["a run of the best", 0.77, () => 0],
  ])("a lead of 2 sd among 10 conditions at n = 10, with %s lost, is found over %p of the time", (_, least, pick) => {
    const { normal, uniform } = dice(3);
    const share = rate(4000, () => {
      const loser = pick(uniform());
      const samples = times(10, (at) => sample(times(at === loser ? 9 : 10, () => normal() + (at === 0 ? 2 : 0))));
      const { outcome, standings } = judge(samples, "max", "seed");
      return outcome === "winner" && standings[0]?.index === 0;
    });
    expect(share).toBeGreaterThan(least);
  });

  test("two prompts that are equal over all instances stay undecided, which pairing on seeds would not", () => {
    const { uniform, normal } = dice(4);
    const bySeed: boolean[] = [];
    const undecided = rate(2000, () => {
      const ease = times(50, normal);
      // Each prompt suits some instances better than the other does, by as much as it suits the rest worse.
      const prompts = times(2, () => {
        const chances = ease.map((value) => 1 / (1 + Math.exp(-value - 2 * normal())));
        return times(5, () => chances.map((chance) => Number(uniform() < chance)));
      });
      const runMeans = prompts.map((runs) => sample(runs.map(meanOf)));
      bySeed.push(judge(runMeans, "max", "seed").outcome === "winner");
      const samples = prompts.map((runs) => sample(times(50, (id) => meanOf(runs.map((run) => run[id] as number)))));
      return judge(samples, "max", "instance").outcome !== "winner";
    });
    expect(undecided).toBeWithin(0.935, 0.965);
    expect(rate(bySeed.length, () => bySeed.pop() as boolean)).toBeGreaterThan(0.2);
  });

  test("five looks at two equal conditions raise false winners to about 17%", () => {
    const { normal } = dice(5);
    const share = rate(5000, () => {
      const values = times(2, () => times(30, normal));
      const firstOf = (n: number) => values.map((all) => sample(all.slice(0, n)));
      return [3, 5, 10, 20, 30].some((n) => judge(firstOf(n), "max", "seed").outcome === "winner");
    });
    expect(share).toBeWithin(0.15, 0.19);
  });
});
