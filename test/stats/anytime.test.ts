import { expect, test } from "bun:test";
import { anytimeBoundary, anytimeP, differenceOf, weighGains } from "../../src/stats/anytime";
import { normal, seededRandom } from "../../src/stats/random";

/** The share of 600 streams of gains in which `happens` at any of 40 looks. */
function everRate(gain, rules, happens) {
  const random = seededRandom(1);
  const hits = Array.from({ length: 600 }, () => {
    const gains = Array.from({ length: 40 }, () => gain(random));
    return gains.some((_, at) => happens(weighGains(gains.slice(0, at + 1), rules)));
  });
  return hits.filter(Boolean).length / hits.length;
}

test("the evidence is the normal mixture of the t statistic", () => {
  const gains = [0.3, 1.2, 0.8, -0.1, 0.9, 1.4];
  const [n, c, sum, squares] = [6, 0.5, 4.5, 4.95];
  const evidence = Math.sqrt(c / (n + c)) * (((n + c) * squares) / ((n + c) * squares - sum ** 2)) ** (n / 2);
  expect(weighGains(gains).p).toBeCloseTo(1 / evidence, 10);
});

test("an interval ends where the test starts to reject", () => {
  for (const sides of [1, 2]) expect(anytimeP(anytimeBoundary(9, { sides }), 9, { sides })).toBeCloseTo(0.05, 10);
  expect(weighGains([1, 1, 1])).toMatchObject({ interval: null, finding: "undecided" });
  expect(weighGains([1, 1, 1, 1])).toMatchObject({ interval: [1, 1], finding: "better" });
  expect(weighGains([])).toMatchObject({ n: 0, interval: null, p: 1, finding: "undecided" });
});

test.each([
  ["normal", normal],
  ["heavy-tailed", (random) => normal(random) / Math.sqrt(-Math.log(1 - random()))],
  ["pass or fail", (random) => Math.round(random()) - Math.round(random())],
])("looking after every seed finds a difference in %s noise at most 1 time in 20", (_, noise) => {
  expect(everRate(noise, {}, ({ finding }) => finding !== "undecided")).toBeLessThanOrEqual(0.05);
  expect(everRate(noise, { sides: 1 }, ({ finding }) => finding === "better")).toBeLessThanOrEqual(0.05);
});

test("a gain of one standard deviation is nearly always found", () => {
  const gain = (random) => 1 + normal(random);
  expect(everRate(gain, {}, ({ finding }) => finding === "better")).toBeGreaterThan(0.98);
});

test("a difference just past the margin is seldom called equivalent, and none at all usually is", () => {
  const equivalent = ({ finding }) => finding === "equivalent";
  expect(everRate((random) => 1.01 + normal(random), { margin: 1 }, equivalent)).toBeLessThanOrEqual(0.05);
  expect(everRate(normal, { margin: 1 }, equivalent)).toBeGreaterThan(0.95);
});

test("rounding is no difference, at any scale", () => {
  expect(differenceOf(0.1 + 0.2, 0.3)).toBe(0);
  expect(differenceOf(3e-20, 1e-20)).toBeCloseTo(2e-20, 30);
});
