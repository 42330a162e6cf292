// Which runs a verdict counts, and that it says what it leaves out.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { noisyExperiment, scoring } from "../support/races";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

const RESULT = "results: {score: max}";
const REPORT =
  "blocks:\n  - {type: markdown, source: findings.md}\n  - type: markdown\n    source: 'prompt.md' # shown";

test("after a leak is mended, the list, the graph and the snapshot show what compare does", async () => {
  const box = new Sandbox();
  for (const score of ["0.9917", "0.6013"]) {
    box.experiment("e", scoring(score), RESULT);
    await box.ok(["run", "e", "--replicates", "2"]);
  }
  const server = await box.serve();
  const pages = await Promise.all(
    ["/experiments", "/experiments?view=graph"].map(async (path) => (await server.get(path)).text()),
  );
  for (const page of pages) expect([page.includes("0.6013"), page.includes("0.9917")]).toEqual([true, false]);
  const snapshot = readFileSync((await box.ok(["build"])).stdout.trim(), "utf8");
  expect(
    snapshot.match(/(?<=Mean of 2 seeds in the best condition of the latest code that completed".{0,120})0\.\d{4}/g),
  ).toEqual(expect.arrayContaining(["0.6013"]));
  expect(snapshot).not.toMatch(/in the best condition[^"]*".{0,120}0\.9917/);
});

test("a report's prose is not code, unless the code reads it", async () => {
  const box = new Sandbox();
  const dir = box.experiment("e", `cat prompt.md\n${scoring("0.$ADB_SEED")}`, RESULT, { "prompt.md": "one" });
  const ensure = async () => (await box.ok(["run", "e", "--replicates", "2", "--ensure", "--yes"])).stdout;
  await ensure();
  box.write({ "report.yaml": REPORT, "findings.md": "It works." }, dir);
  expect(await ensure()).toContain("Nothing to do");
  box.write({ "report.yaml": `${REPORT}\n  - {type: [`, "findings.md": "It works well." }, dir);
  await box.ok(["run", "e"]);
  expect(await box.json(["compare", "e"])).toMatchObject({ conditions: [{ n: 3 }] });
  box.write({ "prompt.md": "two" }, dir);
  expect(await ensure()).toContain("two");
});

test("code that was frozen with its prose keeps its id and its runs", async () => {
  const box = new Sandbox();
  const dir = box.experiment("e", scoring("1"), RESULT, { "findings.md": "A draft." });
  const { source } = (await box.run("e")).record();
  box.write({ "report.yaml": REPORT, "findings.md": "The last word." }, dir);
  expect((await box.run("e")).record()).toMatchObject({ source, phase: "completed" });
});

test("a baseline says that it leaves out its older code, on the page and in exports", async () => {
  const box = new Sandbox();
  for (const [id, score] of [
    ["old", "0.9"],
    ["old", "0.5"],
    ["new", "0.91"],
  ]) {
    box.experiment(id, scoring(score), RESULT);
    await box.ok(["run", id]);
  }
  const note = /Only source \w+ of old is compared, which leaves out 1 run of other code/;
  const server = await box.serve();
  for (const path of ["/compare?", "/api/v1/compare?format=md&", "/api/v1/compare?format=latex&"])
    expect(await (await server.get(`${path}experiment=new&baseline=old`)).text()).toMatch(note);
  expect((await box.ok(["compare", "new", "--baseline", "old", "--format", "csv"])).stderr).toMatch(note);
});

test("values that differ by rounding are equal", async () => {
  const box = new Sandbox();
  for (const [x, shift] of [
    [1, 0],
    [2, 5e-16],
  ])
    for (let seed = 1; seed <= 6; seed++)
      plant(box, { params: { x }, seed, metrics: { m: [0.5 + seed / 50 + shift] }, results: { m: "max" } });
  for (const rule of ["fixed", "anytime"])
    expect((await box.ok(["compare", "--rule", rule])).stdout).toMatch(/Undecided.*Their values are equal/);
});

test("a top-up of pooled sources starts what it offered, and its page shows every batch", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  await box.ok(["run", "noisy", "--grid", "mean=0.5,0.51", "--replicates", "2"]);
  noisyExperiment(box, "# edited");
  await box.ok(["run", "noisy", "--set", "mean=0.5"]);
  const server = await box.serve();
  const { conditions, seeds, runs } = (await server.api("/compare?source=pooled")).top_up;
  const reply = await server.get("/compare/top-up", {
    method: "POST",
    headers: { authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}` },
    body: new URLSearchParams({ conditions: conditions.join(), seeds: seeds.join() }),
  });
  const { pathname, search } = new URL(reply.headers.get("hx-redirect"), server.url);
  const shown = await server.api(pathname + search);
  expect(shown.total).toBe(runs);
  const batches = new Set<string>(shown.runs.map(({ batch }) => batch));
  expect(batches.size).toBe(2);
  for (const batch of batches) await box.cli(["stop", batch]);
});

test("one batch for each condition is one look, and a second batch of a condition is not", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  const notes = async () => (await box.json(["compare"])).notes.join();
  for (const mean of [0, 1])
    await box.ok(["run", "noisy", "--set", `mean=${mean}`, "--seed", "1001", "--replicates", "2"]);
  expect(await notes()).not.toContain("batches");
  await box.ok(["run", "noisy", "--set", "mean=1"]);
  expect(await notes()).toContain("came in 2 batches");
});

test("a result that is declared as a metric's best is the same in the list as in a comparison", async () => {
  const box = new Sandbox();
  box.experiment("e", `${scoring("0.8125")}\n${scoring("0.25")}`, 'results: {"max(score)": max}');
  await box.ok(["run", "e", "--replicates", "2"]);
  expect(await box.json(["compare", "e"])).toMatchObject({ conditions: [{ mean: 0.8125 }] });
  expect(await (await (await box.serve()).get("/experiments")).text()).toContain("0.8125");
});

test("a comparison says that a run of its experiment cannot be read, and one of another experiment does not", async () => {
  const box = new Sandbox();
  for (const id of ["e", "other"]) box.experiment(id, scoring("0.$ADB_SEED"), RESULT);
  await box.ok(["run", "e", "--replicates", "3"]);
  writeFileSync(join(box.stored()[0].dir, "run.json"), "{");
  await box.ok(["run", "other"]);
  const unread = expect.stringContaining("leaves out 1 run that cannot be read");
  const own = await box.json(["compare", "e"]);
  expect([own.conditions[0].n, own.notes]).toEqual([2, expect.arrayContaining([unread])]);
  expect((await box.json(["compare", "other"])).notes).not.toContainEqual(unread);
});

test("a comparison says when a best value is of the attempt after a checkpoint alone", async () => {
  const box = new Sandbox();
  const first = `${scoring("0.9")}; touch "$TRIALBOOK_CHECKPOINT_DIR/saved"; exit 1`;
  box.experiment("e", `[ -e "$TRIALBOOK_CHECKPOINT_DIR/saved" ] || { ${first}; }\n${scoring("0.5")}`, RESULT);
  await box.cli(["run", "e", "--ensure"]);
  await box.ok(["run", "e", "--ensure"]);
  const notesBy = async (metric: string) => (await box.json(["compare", "e", "--metric", metric])).notes.join(" ");
  expect(await notesBy("max(score)")).toContain(
    "In 1 run that went on from a checkpoint, only the last attempt counts toward max(score).",
  );
  expect(await notesBy("score")).not.toContain("checkpoint");
});
