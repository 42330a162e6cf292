import { expect, test } from "bun:test";
import { compare } from "../../src/query/compare/compare";
import { curvesOf } from "../../src/query/compare/curves";
import { LocalIndex } from "../../src/query/index/local";
import { Home } from "../../src/runs/home";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

test("a grouped chart is out of date once a rerun replaces a seed, but not when its rows are sorted anew", async () => {
  const box = new Sandbox();
  const version = async (sort?: string) => {
    using index = new LocalIndex(new Home(box.home), box.env);
    return (await index.ask("workspace", { group: "condition", limit: 50, sort })).charted.version;
  };
  for (const lr of [1, 2]) plant(box, { params: { lr }, seed: 1, metrics: { loss: [9, lr] } });
  const before = await version("params.lr");
  expect(await version("-params.lr")).toBe(before);
  plant(box, { params: { lr: 1 }, seed: 1, metrics: { loss: [9, 3] } });
  expect(await version("params.lr")).not.toBe(before);
});

test("a comparison's curve leaves out a seed that diverged, as its verdict does, and marks it", async () => {
  const box = new Sandbox();
  for (const last of [1, 3, "NaN"]) plant(box, { results: { loss: "min" }, metrics: { loss: [9, 5, last] } });
  using index = new LocalIndex(new Home(box.home), box.env);
  const context = { index, env: box.env, project: undefined };
  const comparison = await compare(context, {});
  const [row] = comparison.conditions;
  const [curve] = (await curvesOf(context, comparison)).charts[0].series;
  expect(row).toMatchObject({ n: 2, mean: 2 });
  expect(curve).toMatchObject({ y: [9, 5, 2], broke: { x: 2, value: Number.NaN, runs: 1 } });
  expect(curve.label).toEndWith("(n = 2 to 3)");
  expect(curve.hi.at(-1)).toBeCloseTo(row.ci95[1], 9);
});
