import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

/** The text of each cell of the workspace's table, the headings first. */
async function tableOf(box: Sandbox, query: string) {
  const server = await box.serve();
  await server.api("/runs");
  const page = await (await server.get(`/runs?${query}`)).text();
  const textOf = (html: string) =>
    html
      .replace(/<small|<span class="state"/g, " $&")
      .replace(/<[^>]*>/g, "")
      .replace(/ +/g, " ");
  return Array.from(page.matchAll(/<tr.*?<\/tr>/gs), ([row]) => row.split(/<\/t[hd]>/).map(textOf));
}

const firstTwo = (rows: string[][]) => rows.map((cells) => cells.slice(0, 2));

test("a declared result is read as a comparison reads it, in the table and in the order of groups", async () => {
  const box = new Sandbox();
  for (const [k, peak] of [0.6, 0.9, 0.7].entries()) {
    const params = { k };
    plant(box, { experiment: "peak", params, results: { "max(acc)": "max" }, metrics: { acc: [peak, 1 - peak] } });
    plant(box, { experiment: "items", params, results: { right: "max" }, metrics: { "instance/right": [peak] } });
    plant(box, { experiment: "speed", params, results: { duration_s: "min" }, duration_s: [20, 10, 30][k] });
  }
  const best = [
    ["k=1 n = 1", "0.9"],
    ["k=2 n = 1", "0.7"],
    ["k=0 n = 1", "0.6"],
  ];
  expect(firstTwo(await tableOf(box, "experiment=peak&group=params.k"))).toEqual([["Group", "max(acc)"], ...best]);
  expect(firstTwo(await tableOf(box, "experiment=items&group=params.k")).slice(1)).toEqual(best);
  const fastest = await tableOf(box, "experiment=speed&group=params.k");
  expect(fastest.map(([name]) => name)).toEqual(["Group", "k=1 n = 1", "k=0 n = 1", "k=2 n = 1"]);
  expect((await box.ok(["runs", "--where", "experiment = 'peak'"])).stdout).toMatch(/max\(acc\) +k\n.* 0\.7 +2\n/);
});

test("groups are in the order of the result that decides a verdict, whatever the names of the others", async () => {
  const box = new Sandbox();
  box.experiment("fit", "", "results: { loss: min, flops: min }");
  for (const k of [1, 4, 2]) {
    plant(box, { params: { k }, results: { flops: "min", loss: "min" }, metrics: { flops: [k], loss: [1 / k] } });
  }
  const names = async () => (await tableOf(box, "group=params.k")).slice(1).map(([name]) => name?.slice(0, 3));
  expect(await names()).toEqual(["k=4", "k=2", "k=1"]);
  box.experiment("fit", "", "results: [");
  expect(await names()).toEqual(["k=1", "k=2", "k=4"]);
});

test("a mean says how many of its group's runs lack the value, and no group takes the column from the others", async () => {
  const box = new Sandbox();
  const groups = [[0.9, undefined, undefined], [0.5, 0.7, "NaN"], [undefined], ["n/a", "skipped"]];
  for (const [k, values] of groups.entries()) {
    for (const acc of values)
      plant(box, { params: { k }, results: { acc: "max" }, metrics: acc ? { acc: [acc] } : {} });
  }
  plant(box, { params: { k: 2 }, phase: "failed", results: { acc: "max" }, metrics: { acc: [0.99] } });
  expect(firstTwo(await tableOf(box, "group=params.k"))).toEqual([
    ["Group", "acc"],
    ["k=0 n = 3", "0.90 2 missing"],
    ["k=1 n = 3", "0.60 ± 0.14 1 not finite"],
    ["k=2 n = 1 1 failed", "–"],
    ["k=3 n = 2", "2 values"],
  ]);
});

test("a seed that is being run again counts once in its group's line", async () => {
  const box = new Sandbox();
  plant(box, { seed: 1, metrics: { loss: [1, 1] } });
  plant(box, { seed: 1, phase: "running", metrics: { loss: [9, 9] } });
  plant(box, { seed: 2, phase: "running", metrics: { loss: [3, 3] } });
  const server = await box.serve();
  const key = Bun.hash('["fit"]').toString(36);
  const [line] = await (await server.get(`/charts/lines?name=loss&group=experiment&keys=${key}`)).json();
  expect(line.y).toEqual([2, 2]);
});
