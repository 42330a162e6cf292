import { expect, test } from "bun:test";
import { join } from "node:path";
import type { ParamSpec } from "../../src/catalog/workload/param-specs";
import { readSweep } from "../../src/catalog/workload/sweep";
import { Sandbox } from "../support/sandbox";

const specs: ParamSpec[] = [
  { name: "x", type: "float" },
  { name: "n", type: "int" },
  { name: "s", type: "str" },
];

function sweep(text: string) {
  const box = new Sandbox();
  box.write({ "sweep.yaml": text });
  return readSweep(join(box.project, "sweep.yaml"), specs).paramSets;
}

test.each([
  ["x: [1, 2.5]", [1, 2.5]],
  ["x: 3", [3]],
  ["x: {min: 0, max: 0.3, step: 0.1}", [0, 0.1, 0.2, 0.3]],
  ["x: {min: -0.3, max: 0.1, step: 0.1}", [-0.3, -0.2, -0.1, 0, 0.1]],
  ["x: {min: 0, max: 1, count: 3}", [0, 0.5, 1]],
  ["x: {min: 1e-4, max: 1e-1, count: 4, log: true}", [0.0001, 0.001, 0.01, 0.1]],
  ["n: {min: 8, max: 64, count: 4, log: true}", [8, 16, 32, 64]],
])("%s gives %p", (axis, values) => {
  expect(sweep(`params: {${axis}}`).flatMap(Object.values)).toEqual(values);
});

test("samples follow the seed, cover their ranges evenly, and stay when more are asked for", () => {
  const sample = (count: number, seed: number) =>
    sweep(
      `samples: ${count}\nseed: ${seed}\nparams: {x: {min: 1e-4, max: 1, log: true}, n: {min: 1, max: 4}, s: [a, b]}`,
    );
  const many = sample(2000, 1);
  expect(sample(5, 1)).toEqual(many.slice(0, 5));
  expect(sample(5, 2)).not.toEqual(many.slice(0, 5));
  const share = (keep: (set) => boolean) => many.filter(keep).length / many.length;
  expect(share(({ x }) => x >= 1e-4 && x <= 1)).toBe(1);
  for (const half of [share(({ x }) => x < 0.01), share(({ s }) => s === "a"), share(({ n }) => n === 1 || n === 4)]) {
    expect(half).toBeWithin(0.46, 0.54);
  }
});

test.each([
  ["params:\n  xx: [1]", ':2: param "xx" is not declared'],
  ["params:\n  x: [1]\n  n: [1, 2.5]", ':3: param "n" must be a whole number'],
  ["params: {x: {min: 0, max: 1}}", "no count or step"],
  ["params: {x: {min: 0, max: 1, count: 2, log: true}}", "reaches zero"],
  ["params: {x: {min: 2, max: 1, count: 2}}", "min above max"],
  ["params: {x: {min: 0, max: 1, step: 1e-12}}", "over the limit"],
  ["params: {x: {min: 0, max: 1, count: 1000}, n: {min: 1, max: 1000, step: 1}}", "over the limit"],
  ["params: {x: {low: 0}}", 'unknown key "low"'],
  ["params: {x: []}", "the list is empty"],
  ["x: [1]", "params is missing"],
])("%p is refused: %s", (text, message) => {
  expect(() => sweep(text)).toThrow(message);
});

test("the command line adds to a sweep file, and wins over it", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", "params: {a: 0, b: 0, c: 0}");
  box.write({ "s.yaml": "\uFEFFreplicates: 2\r\nparams:\r\n  a: [1, 2]\r\n  b: [5, 6]\r\n" });
  const { runs } = await box.json(["run", "e", "--sweep", "s.yaml", "--set", "b=9", "--grid", "c=7", "--dry-run"]);
  expect(runs.map(({ params, seed }) => `${params.a}${params.b}${params.c}/${seed}`)).toEqual([
    "197/1",
    "297/1",
    "197/2",
    "297/2",
  ]);
});
