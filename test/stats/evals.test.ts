// Clusters and slices of instances, on seeded simulations.
import { expect, test } from "bun:test";
import { byCluster } from "../../src/stats/clusters";
import { contrast, estimate } from "../../src/stats/contrast";
import { seededRandom } from "../../src/stats/random";
import { testSlice } from "../../src/stats/slices";

const sampleOf = (ids: string[], value: (id: string) => number) => new Map(ids.map((id) => [id, value(id)]));
const passageOf = (id: string) => id.split("/")[0] as string;
const share = (trials: number, happens: () => boolean) =>
  Array.from({ length: trials }, happens).filter(Boolean).length / trials;

test("clusters keep the mean of all instances, and of equal sizes are their own means", () => {
  const uneven = new Map(Object.entries({ "a/1": 1, "a/2": 1, "a/3": 1, "b/1": 0, "c/1": 0, "c/2": 1 }));
  expect(estimate(byCluster(uneven, passageOf), "instance", "fixed").mean).toBeCloseTo(4 / 6, 12);
  const even = new Map(Object.entries({ "a/1": 1, "a/2": 0.5, "b/1": 0, "b/2": 0.5, "c/1": 1, "c/2": 0 }));
  expect([...byCluster(even, passageOf).values()]).toEqual([0.75, 0.25, 0.5]);
});

test("equal prompts on passages of uneven size differ under 5% of the time by cluster, and far more often by item", () => {
  const random = seededRandom(1);
  const ids = Array.from({ length: 20 }, (_, passage) =>
    Array.from({ length: 1 + (passage % 5) ** 2 }, (_, item) => `${passage}/${item}`),
  ).flat();
  const scores = () => {
    const ease = new Map<string, number>();
    return sampleOf(ids, (id) => Number(random() < ease.getOrInsertComputed(passageOf(id), random)));
  };
  const differs = (read = (sample: ReadonlyMap<string, number>) => sample) =>
    (contrast(read(scores()), read(scores()), "instance")?.p ?? 1) < 0.05;
  const [byItem, clustered] = [
    share(1500, () => differs()),
    share(1500, () => differs((sample) => byCluster(sample, passageOf))),
  ];
  if (process.env.SHOW_RATES) console.log({ byItem, clustered });
  expect(byItem).toBeGreaterThan(0.25);
  expect(clustered).toBeLessThan(0.05);
});

test.each([3, 30])(
  "of 20 slices of %i instances on which nothing differs, one seems to at most 5%% of the time",
  (size) => {
    const random = seededRandom(size);
    const ids = Array.from({ length: size }, (_, at) => String(at));
    const scores = () => sampleOf(ids, () => Number(random() < 0.5));
    const rate = share(500, () =>
      Array.from({ length: 20 }).some(() => testSlice(scores(), scores(), "fixed", 20).differs),
    );
    if (process.env.SHOW_RATES) console.log({ size, rate });
    expect(rate).toBeLessThan(0.05);
  },
);
