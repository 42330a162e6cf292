// Saved views, as a person edits their files.
import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox";

async function viewsOf(files: Record<string, string>) {
  const box = new Sandbox();
  box.experiment("e", ":");
  box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`saved-views/${name}.yaml`, text])));
  return (await box.serve()).api("/views");
}

test("values keep their spelling, every filter of a list holds, and a switch can be off", async () => {
  const { views, problems } = await viewsOf({
    a: "where: [seed = 1 or seed = 2, state = 'failed']\ntag: [1.10, true]\nlog: 0\noutliers: no",
    b: "log: Yes\noutliers: true\nsmooth: 0.50\ngroup: [params.lr, seed]\nx:",
  });
  expect(problems).toEqual([]);
  expect(views.map(({ query }) => [...new URLSearchParams(query)])).toEqual([
    [
      ["where", "(seed = 1 or seed = 2) and (state = 'failed')"],
      ["tag", "1.10"],
      ["tag", "true"],
    ],
    [
      ["group", "params.lr,seed"],
      ["smooth", "0.50"],
      ["log", "1"],
      ["outliers", "1"],
    ],
  ]);
});

test("a switch that is neither on nor off, and two axes, are named by their lines", async () => {
  const { views, problems } = await viewsOf({ a: "find: loss\nlog: perhaps", b: "x: [time, metrics.epoch]" });
  expect(views).toEqual([]);
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^2: log cannot be "perhaps"/),
    expect.stringMatching(/^1: x must be text/),
  ]);
});
