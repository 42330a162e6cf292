import { expect, test } from "bun:test";
import { curveOf, OBJECTIVES } from "../../scripts/bench/tuning/functions";
import { confirm, explore, repeated, tune } from "../../scripts/bench/tuning/study";
import { contrast, estimate } from "../../src/stats/contrast";
import { normal, seededRandom } from "../../src/stats/random";
import { meanOf } from "../../src/stats/summary";
import { allot, FEWEST_TUNING_RUNS } from "../../src/stats/tuning/allotment";
import { edgesOf, paramsAt, pointOf } from "../../src/stats/tuning/axes";
import { evidenceOf } from "../../src/stats/tuning/evidence";
import { isGain } from "../../src/stats/tuning/gain";
import { extendCurve, hopelessStanding } from "../../src/stats/tuning/halving";
import { importanceOf } from "../../src/stats/tuning/importance";
import { finalistsOf, propose, randomPoint } from "../../src/stats/tuning/propose";

const objective = (start: string) => OBJECTIVES.find(({ name }) => name.startsWith(start));
const studyOf = (of, runs, seed, steps = 1) => ({
  axes: of.axes,
  runs,
  seed,
  train: (params, runSeed) => curveOf(of, params, runSeed, steps),
});
const plane = [
  { name: "x", low: 0, high: 1 },
  { name: "y", low: 0, high: 1 },
];
const scattered = (axes, count, loss) =>
  Array.from({ length: count }, (_, at) => randomPoint(axes, 1, at)).map((point) => ({ point, loss: loss(point) }));

test("every point is a set of params inside the space, which gives that point again", () => {
  const axes = [
    { name: "rate", low: 1e-5, high: 0.1, log: true },
    { name: "beta", low: 0.99, high: 0.999 },
    { name: "shift", low: -3, high: 2 },
    { name: "depth", low: 1, high: 8, whole: true },
    { name: "width", low: 8, high: 512, whole: true, log: true },
    { name: "kind", values: ["a", null, [1, 2]] },
  ];
  const all = Array.from({ length: 300 }, (_, at) => randomPoint(axes, 0, at));
  for (const point of all) expect(pointOf(axes, paramsAt(axes, point))).toEqual(point);
  const valuesOf = (name) => new Set(all.map((point) => paramsAt(axes, point)[name]));
  expect([...valuesOf("depth")].sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect([...valuesOf("width")].every(Number.isInteger)).toBe(true);
  expect(valuesOf("beta").size).toBeGreaterThan(200);
});

test("a tuning comes nearer the optimum than the truly best of as many random points", async () => {
  const mixed = objective("Six mixed");
  const tuned = await repeated(2, async (seed) => mixed.regret((await tune(studyOf(mixed, 50, seed))).params));
  const random = (seed) =>
    Math.min(
      ...Array.from({ length: 50 }, (_, at) => mixed.regret(paramsAt(mixed.axes, randomPoint(mixed.axes, seed, at)))),
    );
  expect(meanOf(tuned)).toBeLessThan(0.6 * meanOf([0, 1, 2, 3].map(random)));
});

test.each([
  [30, 0, [0, 0.05]],
  [100, 0, [0, 0.05]],
  [200, 0, [0, 0.05]],
  [100, 3, [0.55, 0.8]],
])(
  "after %d runs, a gain of %d sd is called real as often as it should be, and the interval holds",
  async (runs, gain, rate) => {
    const random = seededRandom(runs);
    const axes = [{ name: "x", low: 0, high: 1 }];
    const trueLoss = ({ x }) => ([0, 0.5, 1].includes(x) ? -gain : 0);
    const train = (params) => [trueLoss(params) + normal(random)];
    const found = { runs: [], ranked: [[0], [0.5], [1]], steps: 0 };
    const ends = await repeated(200, (seed) => confirm({ axes, train, seed, runs }, found, allot(runs)));
    const gains = ends.filter(({ sample, defaults }) => isGain(contrast(sample, defaults, "seed", "anytime"), "min"));
    const missed = ends.filter(({ sample, params }) => {
      const [low, high] = estimate(sample, "seed", "anytime").ci95;
      return trueLoss(params) < low || trueLoss(params) > high;
    });
    expect(gains.length / 200).toBeWithin(...rate);
    expect(missed.length / 200).toBeLessThan(0.05);
  },
);

test("proposals leave the region in which runs fail", () => {
  const runs = [];
  let shapes = {};
  for (let index = 0; index < 30; index++) {
    const next = propose(plane, evidenceOf(runs), { seed: 0, index, total: 30, shapes });
    const [x, y] = next.point;
    runs.push({
      point: next.point,
      ...(x > 0.5 ? { fate: "failed" } : { fate: "whole", loss: (x - 0.4) ** 2 + (y - 0.5) ** 2 }),
    });
    shapes = next.shapes;
  }
  expect(runs.slice(10).filter(({ fate }) => fate === "failed").length).toBeLessThan(4);
});

test("points that are proposed together lie apart", () => {
  const known = { results: scattered(plane, 10, ([x, y]) => (x - 0.3) ** 2 + (y - 0.6) ** 2), failed: [], pending: [] };
  for (let index = 10; index < 16; index++)
    known.pending.push(propose(plane, known, { seed: 0, index, total: 60 }).point);
  const gaps = known.pending.flatMap((a, at) =>
    known.pending.slice(0, at).map((b) => Math.hypot(a[0] - b[0], a[1] - b[1])),
  );
  expect(Math.min(...gaps)).toBeGreaterThan(0.02);
});

test("a small space is tried whole before any point comes again, and a failed point never does", () => {
  const axes = [
    { name: "n", low: 1, high: 3, whole: true },
    { name: "on", values: [true, false] },
  ];
  const runs = [];
  for (let index = 0; index < 12; index++) {
    const { point } = propose(axes, evidenceOf(runs), { seed: 0, index, total: 12 });
    runs.push({
      point,
      ...(point.join() === "0,0" ? { fate: "failed" } : { fate: "whole", loss: point[0] + point[1] }),
    });
  }
  expect(new Set(runs.slice(0, 6).map(({ point }) => point.join())).size).toBe(6);
  expect(runs.filter(({ fate }) => fate === "failed")).toHaveLength(1);
});

test("the first finalist is where the losses are low, and not the luckiest run", () => {
  const random = seededRandom(0);
  const results = scattered(plane, 50, ([x]) => 2 * x + 0.25 * normal(random));
  const lucky = results.find(({ point }) => Math.abs(point[0] - 0.45) < 0.05);
  lucky.loss = Math.min(...results.map(({ loss }) => loss)) - 0.01;
  const [first, second] = finalistsOf(plane, results);
  expect(first[0]).toBeLessThan(0.15);
  expect(second).toEqual(lucky.point);
});

test.each([
  ["equal", () => 1],
  ["tiny", ([x]) => 1e-200 * x],
  ["of one that is huge", ([x]) => (x > 0.9 ? 1e300 : x)],
])("losses that are %s still give a proposal", (_, loss) => {
  const { point, shapes } = propose(
    plane,
    { results: scattered(plane, 14, loss), failed: [], pending: [] },
    { seed: 0, index: 14, total: 40 },
  );
  expect([...point, ...shapes.loss].every(Number.isFinite)).toBe(true);
});

test("the param that moves the loss matters most, and none is named where all is noise", () => {
  const random = seededRandom(1);
  const [ofX, ofY] = importanceOf(
    plane,
    scattered(plane, 40, ([, y]) => y * y + 0.03 * normal(random)),
  );
  expect([ofX < 0.05, ofY > 0.95]).toEqual([true, true]);
  const named = [0, 1, 2, 3, 4, 5].filter(() =>
    importanceOf(
      plane,
      scattered(plane, 40, () => normal(random)),
    ),
  );
  expect(named.length).toBeLessThan(2);
});

test("a run stops at a power of two, once whole runs say that it is worth it and a third of its peers are ahead", () => {
  const curveTo = (steps, loss) => {
    const curve = { rungs: [], steps: 0 };
    for (let step = 0; step < steps; step++) extendCurve(curve, loss);
    return curve;
  };
  const peers = [1, 2, 3, 4, 5, 6].map((loss) => ({ ...curveTo(32, loss), whole: true }));
  expect(hopelessStanding(curveTo(4, 3.5), peers)).toEqual({ behind: 3, of: 6 });
  expect(hopelessStanding(curveTo(4, Number.NaN), peers)).toEqual({ behind: 6, of: 6 });
  expect(hopelessStanding(curveTo(4, 2.5), peers)).toBeUndefined();
  for (const steps of [1, 32]) expect(hopelessStanding(curveTo(steps, 9), peers)).toBeUndefined();
  expect(hopelessStanding(curveTo(4, 9), peers.slice(0, 2))).toBeUndefined();
});

test("stopping early halves the steps of exploring, and still finds the good region", async () => {
  const bowl = objective("A bowl");
  const { steps, ranked } = await explore({ ...studyOf(bowl, 40, 0, 32), stopEarly: true }, 40);
  expect(steps).toBeLessThan(0.5 * 40 * 32);
  expect(bowl.regret(paramsAt(bowl.axes, ranked[0]))).toBeLessThan(2 * bowl.noise);
});

test("any allowed number of runs leaves some to explore, and four seeds for each entrant", () => {
  for (let total = FEWEST_TUNING_RUNS; total < 2000; total++) {
    const { entrants, confirming } = allot(total);
    expect([total - confirming >= entrants, confirming >= 4 * entrants]).toEqual([true, true]);
  }
});

test("only the end of a range is an edge", () => {
  const axes = [...plane, { name: "n", low: 1, high: 8, whole: true }, { name: "kind", values: ["a", "b"] }];
  expect(edgesOf(axes, { x: 0.001, y: 0.5, n: 8, kind: "b" })).toEqual([
    { name: "x", end: "low" },
    { name: "n", end: "high" },
  ]);
});
