import { expect, test } from "bun:test";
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
