import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { contrast } from "../../src/stats/contrast";
import { pairsToDetect } from "../../src/stats/student";
import { summarize } from "../../src/stats/summary";

const lines = readFileSync(`${import.meta.dir}/scipy-reference.jsonl`, "utf8")
  .trim()
  .split("\n");
const cases = Object.groupBy(
  lines.map((line) => JSON.parse(line)),
  ({ kind }) => kind as string,
);

const keyed = (values: number[], prefix = "") => new Map(values.map((value, at) => [prefix + at, value]));

/** Relative, so that a tiny p or a tiny metric is held to the same digits. */
function expectClose(ours: unknown[], theirs: number[]) {
  const errors = theirs.map((value, at) => Math.abs((Number(ours[at] ?? Number.NaN) - value) / value));
  expect(Math.max(...errors)).toBeLessThan(1e-9);
}

test("means, deviations and intervals equal SciPy's", () => {
  expect(cases.summary).toHaveLength(16);
  for (const { a, mean, sd, ci95 } of cases.summary ?? []) {
    const ours = summarize(a);
    expectClose([ours.mean, ours.sd, ...(ours.ci95 ?? [])], [mean, sd, ...ci95]);
  }
});

test.each(["paired", "welch"] as const)("the %s test's p and interval equal SciPy's", (kind) => {
  expect(cases[kind]?.length).toBeGreaterThanOrEqual(20);
  for (const { a, b, p, ci95 } of cases[kind] ?? []) {
    const ours = contrast(keyed(a), keyed(b, kind === "welch" ? "other" : ""), "seed");
    expect(ours?.test).toBe(kind);
    expectClose([ours?.p, ...(ours?.ci95 ?? [])], [p, ...ci95]);
  }
});

test("the pairs needed are within one of what the noncentral t distribution gives", () => {
  expect(cases.power).toHaveLength(5);
  for (const { effect, pairs } of cases.power ?? []) {
    expect(Math.abs(pairsToDetect(effect) - pairs)).toBeLessThanOrEqual(1);
  }
});
