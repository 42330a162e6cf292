import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import Papa from "papaparse";
import { printing, Sandbox } from "../support/sandbox";
import { type Planted, plant } from "../support/stored-runs";
import { fitExperiment, quizExperiment, sweep } from "../support/sweeps";

type Row = Record<string, unknown> & { params: Record<string, unknown> };

const settings = ({ conditions }: { conditions: Row[] }, name: string) => conditions.map(({ params }) => params[name]);
const noted = (pattern: RegExp) => expect.arrayContaining([expect.stringMatching(pattern)]);

/** One run for each value, on the seeds from 1. */
function condition(box: Sandbox, name: string, values: unknown[], fields: Planted = {}) {
  return values.map((value, at) =>
    plant(box, { params: { name }, metrics: { m: [value] }, results: { m: "max" }, seed: at + 1, ...fields }),
  );
}

test("a sweep gets a winner by its first declared result, and only the params that differ are shown", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  await sweep(box, "fit", 4, "gain=0,5,1");
  const result = await box.json(["compare", "fit"]);
  const [best, second] = result.conditions;
  const scores = box.stored().flatMap(({ record }) => (record().params.gain === 5 ? record().metrics.score.last : []));
  expect(result).toMatchObject({ verdict: "winner", winner: best.condition, unit: "seed", metric: "score", notes: [] });
  expect(settings(result, "gain")).toEqual([5, 1, 0]);
  expect(best).toMatchObject({ n: 4, p: null, failed: 0, values: scores, params: { gain: 5, width: 1, depth: 3 } });
  expect(best.mean).toBeCloseTo(scores.reduce((sum, score) => sum + score) / 4, 12);
  expect(second).toMatchObject({ test: "paired", n_pairs: 4 });
  expect(await (await box.serve()).api("/compare?experiment=fit&metric=&goal=&where=")).toEqual(result);

  const { stdout } = await box.ok(["compare"]);
  expect(stdout).toContain("Winner: gain=5. It beats each of the 2 other conditions");
  expect(stdout).not.toContain("depth");
  expect(settings(await box.json(["compare", "fit", "--goal", "min"]), "gain")).toEqual([0, 1, 5]);
  const several = await box.json([
    "compare",
    "--where",
    "params.gain < 5",
    "--metric",
    "max(loss)",
    "--metric",
    "duration_s",
  ]);
  expect(several).toMatchObject({ metric: "max(loss)", goal: "min", metrics: [{}, { name: "duration_s" }] });
  expect(several.conditions.map(({ mean }: Row) => Number(mean) > 6)).toEqual([true, true]);
});

test("the newest source is the default; others are compared or pooled on request; a parent is a baseline", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  await sweep(box, "fit", 3, "gain=0,2");
  fitExperiment(box, "fit", "edited");
  await box.ok(["run", "fit", "--set", "gain=2", "--replicates", "3", "--seed", "3", "--quiet"]);
  const newest = await box.json(["compare", "fit"]);
  expect(newest).toMatchObject({ verdict: "undecided", conditions: [{ n: 3 }], notes: noted(/leaves out 6 runs/) });
  const all = await box.json(["compare", "fit", "--source", "all"]);
  expect([all.varying, all.conditions.length]).toEqual([["source", "gain"], 3]);
  const pooled = await box.json(["compare", "fit", "--source", "pooled"]);
  expect(pooled).toMatchObject({ varying: ["gain"], conditions: [{ n: 5 }, { n: 3 }], notes: noted(/2 batches.*17%/) });
  const old = all.conditions.at(-1).settings.source;
  expect(settings(await box.json(["compare", "fit", "--source", old]), "gain")).toEqual([2, 0]);

  const metadata = `${fitExperiment(box, "child")}/experiment.yaml`;
  writeFileSync(metadata, `${readFileSync(metadata)}based_on: [fit]\n`);
  await sweep(box, "child", 5, "gain=7");
  for (const baseline of ["parent", "fit", "experiment = 'fit' and params.gain = 2"]) {
    const { conditions, ...result } = await box.json(["compare", "child", "--baseline", baseline]);
    expect(result).toMatchObject({ verdict: "winner", baseline: newest.conditions[0].condition });
    expect(conditions[0].vs_baseline).toMatchObject({ test: "paired", n_pairs: 3 });
    expect(conditions[0].vs_baseline.ci95[0]).toBeWithin(3, 5);
  }
});

test("NaN, infinite, missing and failed runs are counted, sort last both ways and never win", async () => {
  const box = new Sandbox();
  condition(box, "nan", ["NaN", "NaN", "NaN"]);
  condition(box, "infinite", ["Infinity", "-Infinity", "Infinity"]);
  condition(box, "missing", [0], { metrics: {} });
  condition(box, "high", [10, 11.1, 12, "NaN"]);
  condition(box, "low", [1, 2, 3.2, 4]);
  plant(box, { params: { name: "low" }, metrics: { m: [99] }, results: { m: "max" }, seed: 5, phase: "failed" });
  const result = await box.json(["compare"]);
  expect(settings(result, "name")).toEqual(["high", "low", "nan", "infinite", "missing"]);
  expect(result.winner).toBe(result.conditions[0].condition);
  expect(result.conditions.slice(1, 3)).toMatchObject([
    { n: 4, failed: 1, n_pairs: 3 },
    { n: 0, mean: null, ci95: null, p: null },
  ]);
  for (const note of [/leaves out 3 conditions/, /failure.*: 1 run/, /NaN.*: 8 completed runs/]) {
    expect(result.notes).toEqual(noted(note));
  }
  expect(settings(await box.json(["compare", "--goal", "min"]), "name")).toEqual([
    "low",
    "high",
    "nan",
    "infinite",
    "missing",
  ]);
});

test("an undecided verdict names the contenders and what to run; a repeated seed counts once", async () => {
  const box = new Sandbox();
  const fields = { frozen: true };
  condition(box, "a", [50, 50, 50], fields);
  const [[a], [b]] = [condition(box, "a", [10, 11, 12], fields), condition(box, "b", [10, 10, 10], fields)];
  condition(box, "c", [1, 2.1, 3], fields);
  const result = await box.json(["compare"]);
  const contenders = [a?.condition, b?.condition];
  expect(result).toMatchObject({ verdict: "undecided", winner: null, contenders, replicates_needed: 10 });
  expect(result.conditions[0]).toMatchObject({ n: 3, mean: 11, sd: 1 });
  expect(result.top_up).toEqual({ conditions: contenders, seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], runs: 14 });
  expect((await box.ok(["compare"])).stdout).toContain("Still in contention: name=a; name=b. About 10 replicates");
});

test("notes tell of n = 1, an unused seed, another machine, plain runs and an assumed goal", async () => {
  const box = new Sandbox();
  condition(box, "a", [1, 1, 1], { env: { host: "one", cores: 2 }, results: {} });
  condition(box, "b", [2, 2, 2], {
    env: { host: "two", cores: 2 },
    results: {},
    frozen: false,
    params: {},
    batch: "0".repeat(26),
  });
  condition(box, "c", [0], { env: { host: "one", cores: 2 }, results: {} });
  const { verdict, notes, conditions, top_up } = await box.json(["compare"]);
  expect([verdict, top_up, ...conditions.map(({ p }: Row) => p)]).toEqual(["undecided", null, null, null, null]);
  for (const note of [/n is 1 in 1 condition/, /seed seems unused/, /\(host\)/, /3 plain runs/, /higher is assumed/]) {
    expect(notes).toEqual(noted(note));
  }
});

test("--at reads metrics at another's best finite step, and any name is a metric", async () => {
  const box = new Sandbox();
  const steps = (name: string, values: unknown[]) =>
    values.map((value, step) => ({ type: "metric", name, value, step }));
  const odd = ["mean@1", "a//b", "a.b", "../x", "損失", "max(x)", "a,b", "constructor"];
  box.experiment(
    "e",
    printing(
      ...steps("val", [1, "NaN", 3, "Infinity", 0.5]),
      ...steps("test", [10, 20, 30, 40, 50]),
      ...steps("rare", [7, 8]),
      ...odd.flatMap((name, at) => steps(name, [at])),
    ),
  );
  await box.run("e");
  const means = (result: { conditions: { metrics: Record<string, Row> }[] }) =>
    Object.values(result.conditions[0]?.metrics ?? {}).map(({ mean }) => mean);
  const at = await box.json([
    "compare",
    "--metric",
    "rare",
    "--metric",
    "test",
    "--metric",
    "max(test)",
    "--at",
    "max(val)",
  ]);
  expect([means(at), at.notes]).toEqual([[8, 30, 50], noted(/did not log rare at the chosen step/)]);
  expect(means(await box.json(["compare", "--metric", "metrics.test", "--at", "min(val)"]))).toEqual([50]);
  const query = new URLSearchParams(odd.map((name) => ["metric", name]));
  expect(means(await (await box.serve()).api(`/compare?${query}`))).toEqual(odd.map((_, value) => value));
});

test("--at lines up a metric without steps by its order, and refuses one that it cannot line up", async () => {
  const box = new Sandbox();
  const logged = (name: string, values: number[], stride?: number) =>
    values.map((value, at) => ({ type: "metric", name, value, step: stride && at * stride }));
  box.experiment("e", printing(...logged("val", [5, 9, 6], 100), ...logged("a", [1, 2, 3]), ...logged("b", [1, 2])));
  await box.run("e");
  const at = ["compare", "--at", "max(val)", "--metric"];
  expect((await box.json([...at, "a"])).conditions[0].mean).toBe(2);
  expect((await box.cli([...at, "b"])).stderr).toContain("2 values of b and 3 of val, and b has no steps");
});

test("the seeds that a later metric lost are noted too", async () => {
  const box = new Sandbox();
  for (const loss of [1, 2, "NaN"]) plant(box, { metrics: { acc: [1], loss: [loss] } });
  const { notes } = await box.json(["compare", "--metric", "acc", "--metric", "loss"]);
  expect(notes).toEqual(noted(/Lost because loss is NaN, infinite or missing: 1 completed run/));
  for (const format of [[], ["--format", "latex"]])
    expect((await box.ok(["compare", "--metric", "acc", "--metric", "loss", ...format])).stdout).toContain("(n = 2)");
});

test("an instance score pairs on instances, and --instances lists those that flipped", async () => {
  const box = new Sandbox();
  quizExperiment(box);
  await sweep(box, "quiz", 2, "prompt=short,long");
  const { conditions, flips, ...result } = await box.json(["compare", "quiz", "--instances"]);
  expect(result).toMatchObject({ verdict: "winner", unit: "instance", notes: noted(/1 of 12 instances/) });
  expect(conditions).toMatchObject([{ n: 12 }, { n: 12, mean: 0.25, test: "paired", n_pairs: 12 }]);
  expect(flips).toMatchObject({ better: 9, worse: 1, same: 2 });
  expect(flips.instances[0]).toMatchObject({ id: "q0", better: false, leader: { score: 0 }, rival: { score: 1 } });
  expect(conditions[1].runs).toContain(flips.instances[0].rival.run);
  expect((await box.ok(["compare", "--metric", "correct", "--instances"])).stdout).toMatch(/q0 +worse +0 +\w{12} +1/);
});

test("users' text stays text in CSV, Markdown, LaTeX and the terminal", async () => {
  const box = new Sandbox();
  const hostile = ["=1+1\n2", "a|b <img src=x> *c* [d](e) _f_", "[\\input{x}] 5% & $y_1$ --z\x1b[2J"];
  hostile.forEach((name, at) => {
    condition(box, name, [-10 * at, -10 * at - 1.1 - at, -10 * at - 2]);
  });
  const table = async (format: string) => (await box.ok(["compare", "--format", format])).stdout;

  const { data } = Papa.parse<Record<string, string>>(await table("csv"), { header: true, skipEmptyLines: true });
  expect(data.map(({ name }) => name)).toEqual([`'${hostile[0]}`, ...hostile.slice(1)]);
  expect(Number(data[0]?.mean)).toBeCloseTo(-3.1 / 3, 12);

  const html = new MarkdownIt({ html: true }).render(await table("md"));
  expect(html).toContain(">a|b &lt;img src=x&gt; *c* [d](e) _f_</td>");
  expect(html).toContain("<strong>-1.0 ± 2.5</strong>");

  const latex = (await table("latex")).split("\n");
  expect(latex).toContain(String.raw`=1+1 2 & 3 & \textbf{$-$1.0 $\pm$ 2.5} & -- \\`);
  expect(latex.at(-4)).toStartWith(String.raw`{[}\textbackslash{}input\{x\}] 5\% \& \$y\_1\$ -{}-z {[}2J & 3 &`);
  expect((await box.ok(["compare"])).stdout).not.toContain("\x1b");
});

test("long values that start alike still get labels of their own", async () => {
  const box = new Sandbox();
  for (const [at, end] of ["briefly", "at length"].entries()) condition(box, `${"Think. ".repeat(9)}${end}`, [-at]);
  const { conditions } = await box.json(["compare"]);
  expect(conditions.map(({ label }: Row) => label)).toEqual(["name=…briefly", "name=…at length"]);
});

test("a wrong request gets its cause and the fix", async () => {
  const box = new Sandbox();
  expect(await box.cli(["compare"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no runs to compare") });
  condition(box, "a", [1, 2]);
  condition(box, "b", [1, 3]);
  const cases: [string[], number, RegExp][] = [
    [["fitt"], 1, /"fitt" has no runs.*Did you mean "fit"/s],
    [["--metric", "max(M)"], 2, /the metric "M".*Did you mean "m"/s],
    [["--where", "seed > 9"], 1, /no run matches/],
    [["--baseline", "seed = 1"], 2, /matches 2 conditions.*by name/s],
    [["--baseline", "params.name = 'z'"], 1, /matches no completed run/],
    [["--baseline", "parent"], 2, /no parent.*based_on/s],
    [["--source", "poled"], 2, /Did you mean "pooled"/],
    [["--at", "duration_s"], 2, /does not name a step/],
    [["--instances"], 2, /not an instance score/],
    [["--goal", "up"], 2, /min, max/],
  ];
  for (const [args, code, message] of cases) {
    expect(await box.cli(["compare", ...args])).toMatchObject({
      code,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  }
});

test("diff shows the params, metrics and code that differ, from the frozen sources", async () => {
  const box = new Sandbox();
  const script = `echo "{\\"type\\":\\"metric\\",\\"name\\":\\"m\\",\\"value\\":$TRIALBOOK_PARAM_LR}"`;
  const files = { "train.py": "one\ntwo\nthree\n", "weights.bin": new Uint8Array([0, 1]) };
  box.experiment("e", script, "params: {lr: 1, depth: 2}\n", files);
  const a = await box.run("e");
  box.experiment("e", script, "params: {lr: 1, depth: 2}\nseed_flag: --seed\n", {
    "train.py": "one\n2\x1b[2J\nthree\n",
    "weights.bin": new Uint8Array([0, 2]),
    "new.txt": "fresh\n",
  });
  const b = await box.run("e", ["--set", "lr=1.5"]);
  box.write({ "experiments/e/train.py": "changed again" });

  const diff = await box.json(["diff", a.id, b.id.slice(0, 14)]);
  expect(diff).toMatchObject({
    params: [{ name: "lr", a: 1, b: 1.5 }],
    metrics: [{ name: "m", difference: 0.5 }],
    env: [],
    same: { params: 1 },
    code: { same: false, settings: [{ name: "seed_flag", b: "--seed" }] },
  });
  expect(diff.code.files).toMatchObject([
    { path: "new.txt", status: "added" },
    { path: "train.py", status: "changed" },
    { path: "weights.bin", hunks: [], note: expect.stringContaining("not text") },
  ]);
  expect(await (await box.serve()).api(`/diff?a=${a.id}&b=${b.id}`)).toEqual(diff);
  const { stdout } = await box.ok(["diff", a.id, b.id]);
  expect(stdout).toContain("--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1,1 @@\n+fresh\n");
  expect(stdout).toContain("@@ -1,3 +1,3 @@\n one\n-two\n+2\\u001b[2J\n three\n");
  expect((await box.ok(["diff", a.id, a.id])).stdout).toContain("Code: the same");
  expect((await box.json(["diff", a.id, plant(box).id])).code.note).toContain("no copy");
});
