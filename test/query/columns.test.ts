import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

test("results that few runs have come after the params that differ among many", async () => {
  const box = new Sandbox();
  for (const lr of [1, 2, 3]) plant(box, { params: { lr }, results: { loss: "min" }, metrics: { loss: [lr] } });
  plant(box, { experiment: "game", results: { wins: "max", turns: "min" }, metrics: { wins: [1], turns: [2] } });
  const [headings = ""] = (await box.ok(["runs"])).stdout.split("\n");
  expect(headings.split(/ +/).slice(6)).toEqual(["loss", "lr", "wins", "turns"]);
});
