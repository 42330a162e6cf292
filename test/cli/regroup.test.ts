// Comparing runs under other conditions and seeds than they were recorded with, and evals by slice and by cluster.
import { expect, test } from "bun:test";
import { inspect, useBrowser } from "../support/browser";
import { followPage } from "../support/guides";
import { testWith } from "../support/needs";
import { scoring } from "../support/races";
import { commitAll } from "../support/repository";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

const browser = useBrowser();
const metric = (value: number | string) => ({ type: "metric", name: "score", value });
const logged = (name: string, value: number) => ({ type: "param", name, value: String(value) });

function record(box: Sandbox, params: object, events: object[], seed?: number) {
  const flags = Object.entries(params).map(([name, value]) => `--set=${name}=${JSON.stringify(value)}`);
  const stdin = events.map((event) => `${JSON.stringify(event)}\n`).join("");
  return box.ok(["record", "--name", "e", ...flags, ...(seed === undefined ? [] : [`--seed=${seed}`])], { stdin });
}

const rows = ({ conditions }) =>
  conditions.map(({ label, n, mean, test }) => [label, n, Number(mean.toFixed(6)), test]);
const GRID = [1, 2].flatMap((lr) => [1, 2, 3].map((seed) => ({ lr, seed, score: lr + 10 * seed + (lr * seed) / 100 })));
const PAIRED = [
  ["lr=2", 3, 22.04, null],
  ["lr=1", 3, 21.02, "paired"],
];

test("a seed among a command's flags is hinted at, and pairs the runs once it is named", async () => {
  const box = new Sandbox();
  box.write({
    "train.sh": `#!/bin/sh\necho "{\\"type\\": \\"metric\\", \\"name\\": \\"score\\", \\"value\\": $SCORE}"`,
  });
  await Promise.all(
    GRID.map(({ lr, seed, score }) => {
      const flags = seed === 1 ? [`lr=${lr}`, `--seed=${seed}`] : ["--seed", `${seed}`, "--lr", `${lr}`];
      return box.ok(["exec", "--", "./train.sh", ...flags], { env: { SCORE: `${score}` } });
    }),
  );
  expect((await box.json(["compare"])).notes.join()).toContain("--seed-from argv.seed");
  for (const flags of [["--seed-from", "argv.seed"], ["--seed-from=--seed"], ["--by", "lr"]]) {
    const comparison = await box.json(["compare", ...flags]);
    expect([rows(comparison), comparison.outcome, comparison.race]).toEqual([PAIRED, "winner", null]);
  }
  const { code, stderr } = await box.cli(["compare", "--by", "argv.lrr"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "argv.lr"')]);
  expect((await box.cli(["compare", "--seed-from", "argv"])).stderr).toContain("which is no seed");
});

test("the versions 3.1 and 3.10 stay apart, as flags and as logged params", async () => {
  const box = new Sandbox();
  for (const [version, score] of [
    ["3.1", 1],
    ["3.10", 9],
  ] as const)
    await record(box, { argv: ["--a", version] }, [{ type: "param", name: "b", value: version }, metric(score)], 1);
  for (const name of ["a", "b"]) {
    const { conditions } = await box.json(["compare", "--by", name]);
    expect(conditions.map(({ settings, mean }) => [settings[name], mean])).toEqual([
      ["3.10", 9],
      [3.1, 1],
    ]);
  }
});

browser.test("logged params make conditions and seeds, in the command, the route and the page", async () => {
  const box = new Sandbox();
  await Promise.all(
    GRID.map(({ lr, seed, score }) => record(box, {}, [logged("lr", lr), logged("s", seed), metric(score)])),
  );
  const comparison = await box.json(["compare", "--by", "logged_params.lr", "--seed-from", "logged_params.s"]);
  expect(rows(comparison)).toEqual(PAIRED);
  const server = await box.serve();
  expect(await server.api("/compare?by=logged_params.lr&seed_from=logged_params.s")).toEqual(comparison);
  const page = await browser.open(`${server.url}/compare`);
  await page.getByLabel("Group by").fill("lr");
  await page.getByLabel("Seed from").fill("s");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByText("Winner: lr=2").waitFor();
  await inspect(page, "compare-regrouped");
});

test("conditions that --by merges are averaged within each seed, and a seed that one of them lost is lost", async () => {
  const box = new Sandbox();
  const runs = GRID.flatMap(({ lr, seed, score }) =>
    [-1, 1].map((width) => record(box, { lr, width }, [metric(lr + seed + width === 6 ? "NaN" : score + width)], seed)),
  );
  await Promise.all(runs);
  const comparison = await box.json(["compare", "--by", "params.lr"]);
  expect(rows(comparison)).toEqual([
    ["lr=1", 3, 21.02, null],
    ["lr=2", 2, 17.03, "welch"],
  ]);
  expect(comparison.conditions[0].merged_runs).toHaveLength(6);
  expect(comparison.notes.join()).toContain("differ in params.width are merged, and averaged within each seed");
});

browser.test("the guide to comparing prompts finds the one topic on which a prompt helps", async () => {
  const box = new Sandbox();
  const { stdout } = await followPage(box, "docs/guides/compare-two-prompts.md");
  expect(stdout).toMatch(/Winner: prompt=.?Think step by step.* over clusters/);
  const [plain, clustered] = [
    await box.json(["compare"]),
    await box.json(["compare", "--cluster", "passage", "--slice", "topic"]),
  ];
  expect([plain.conditions[0].n, clustered.conditions[0].n]).toEqual([240, 60]);
  expect(clustered.conditions[0].mean).toBeCloseTo(plain.conditions[0].mean, 12);
  expect(clustered.slices.slices.map(({ value, n, outcome }) => [value, n, outcome])).toEqual([
    ["algebra", 80, "better"],
    ["history", 80, "undecided"],
    ["law", 80, "undecided"],
  ]);
  expect((await box.json(["instances", "latest"]))[5]).toMatchObject({ "meta.passage": 1, "meta.topic": "algebra" });
  expect((await box.cli(["compare", "--slice", "topics"])).stderr).toContain('Did you mean "topic"');
  expect((await box.cli(["compare", "--cluster", "topic", "--metric", "duration_s"])).stderr).toContain(
    "not an instance score",
  );

  const page = await browser.open(`${(await box.serve()).url}/compare?by=argv.prompt&cluster=passage`);
  await page.getByLabel("Slice by").fill("topic");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByRole("row", { name: /algebra.*better/ }).waitFor();
  await inspect(page, "compare-slices");
});

test("a regrouped baseline made of other runs is a row of its own", async () => {
  const box = new Sandbox();
  for (const [opt, base] of Object.entries({ adam: 10, sgd: 0 }))
    for (const { lr, seed, score } of GRID)
      plant(box, { params: { lr, opt }, seed, metrics: { score: [base + score] } });
  const flags = ["--by", "lr", "--where", "params.opt = 'adam'", "--baseline", "params.opt = 'sgd'"];
  const { conditions, winner, baseline } = await box.json(["compare", ...flags]);
  expect(new Set(conditions.map(({ condition }) => condition)).size).toBe(3);
  expect([winner, baseline]).toEqual([conditions[0].condition, conditions[2].condition]);
  expect(conditions[0].vs_baseline.difference).toBeCloseTo(10);
});

testWith("git")("a revision whose runs are regrouped and compared already is not a second row", async () => {
  const box = new Sandbox();
  box.experiment("e", scoring("$((TRIALBOOK_PARAM_LR * 10 + TRIALBOOK_PARAM_S))"), "params: {lr: 1, s: 0}");
  await commitAll(box);
  await box.ok(["run", "e", "--grid", "lr=1,2", "--grid", "s=0,1,2"]);
  const { conditions, baseline } = await box.json(["compare", "e", "--seed-from", "s", "--baseline", "git:HEAD"]);
  expect(conditions.map(({ label, n, condition }) => [label, n, condition === baseline])).toEqual([
    ["lr=2", 3, false],
    ["lr=1", 3, true],
  ]);
});
