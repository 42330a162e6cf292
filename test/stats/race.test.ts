import { expect, test } from "bun:test";
import { heavyTails, ladder, shareOf, simulateGates, simulateRaces } from "../../scripts/bench/racing/simulate";
import { lookAtGate } from "../../src/stats/gate";
import { normal } from "../../src/stats/random";
import { meanOf } from "../../src/stats/summary";

test.each([
  ["normal noise", 600, { means: [0, 0] }],
  ["heavy tails", 100, { means: [0, 0], value: heavyTails }],
  ["passes and failures", 100, { means: [0, 0], value: (random) => Math.round(random()) }],
])("a race of two equal conditions with %s has a winner at most 1 time in 20", (_, trials, which) => {
  expect(shareOf(simulateRaces(trials, which), ({ winner }) => winner !== undefined)).toBeLessThanOrEqual(0.05);
});

test("a race finds the best of ten, 1 sd apart, 19 times in 20 within 100 runs", () => {
  const ends = simulateRaces(100, { means: ladder(10, 1) });
  expect(shareOf(ends, ({ winner }) => winner === 0)).toBeGreaterThanOrEqual(0.95);
  expect(meanOf(ends.map(({ runs }) => runs))).toBeLessThanOrEqual(100);
});

test("a condition that fails wherever it would do badly does not win by that", () => {
  const value = (random, _, index) => [normal(random)].find((noise) => index === 1 || noise > -0.5) ?? null;
  expect(shareOf(simulateRaces(200, { means: [0, 0], value }), ({ winner }) => winner === 0)).toBeLessThanOrEqual(0.05);
});

test("a race calls a difference just past the margin equivalent at most 1 time in 20", () => {
  const isEquivalent = ({ ending }) => ending === "equivalent";
  expect(shareOf(simulateRaces(200, { means: [0, 1.01], margin: 1 }), isEquivalent)).toBeLessThanOrEqual(0.05);
  expect(shareOf(simulateRaces(50, { means: [0, 0], margin: 1 }), isEquivalent)).toBeGreaterThan(0.8);
});

const correct = (random, rate) => Array.from({ length: 50 }).filter(() => random() < rate).length / 50;
const gateRate = (wanted, margin, pair) =>
  shareOf(simulateGates(400, margin, pair), ({ outcome }) => outcome === wanted);

test.each([
  ["normal noise", 1, (random) => [normal(random) - 1.001, normal(random)]],
  ["no margin", 0, (random) => [normal(random) - 0.001, normal(random)]],
  ["heavy tails", 1, (random) => [heavyTails(random) - 1.001, heavyTails(random)]],
  ["an accuracy over 50 items", 0.02, (random) => [correct(random, 0.879), correct(random, 0.9)]],
  ["a pass rate that was perfect", 0.1, (random) => [Number(random() < 0.89), 1]],
  ["shared passes", 0.1, (random) => [random()].flatMap((luck) => [Number(luck < 0.59), Number(luck < 0.7)])],
  ["its worst seeds lost", 1, (random) => [[normal(random)].find((x) => x > -0.5) - 1.001 || null, normal(random)]],
])("a gate passes a loss just beyond the margin at most 1 time in 20, with %s", (_, margin, pair) => {
  expect(gateRate("no worse", margin, pair)).toBeLessThanOrEqual(0.05);
});

test("a gate seldom fails a loss within the margin, passes no change, and fails a clear loss", () => {
  const losing = (loss) => (random) => [normal(random) - loss, normal(random)];
  expect(gateRate("worse", 1, losing(0.999))).toBeLessThanOrEqual(0.05);
  expect(gateRate("no worse", 1, losing(0))).toBeGreaterThan(0.95);
  expect(gateRate("worse", 1, losing(3))).toBeGreaterThan(0.99);
  expect(gateRate("worse", 0.1, () => [0, 1])).toBe(1);
  expect(gateRate("no worse", 0.1, () => [1, 1])).toBe(1);
});

test("a gate takes a loss of exactly the margin, rounding aside, as no worse, in either direction", () => {
  const outcome = (goal, ...pair) => lookAtGate([pair, pair], { goal, margin: 0.01, most: 50 }).outcome;
  expect([outcome("max", 0.92, 0.93), outcome("max", 0.919, 0.93)]).toEqual(["no worse", "worse"]);
  expect([outcome("min", 0.94, 0.93), outcome("min", 0.941, 0.93)]).toEqual(["no worse", "worse"]);
});
