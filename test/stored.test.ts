// What each release stored must open in this one. The values are literal: if one changes, users' data reads differently.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { Sandbox } from "./support/sandbox";

const FIXTURES = join(import.meta.dir, "fixtures/stored");
const archives = readdirSync(FIXTURES);

test("this version has a fixture", () => {
  expect(archives).toContain(`${version}.tar.gz`);
});

async function unpacked(archive: string, home: string) {
  const box = new Sandbox();
  const tar = ["tar", "-xzf", join(FIXTURES, archive), "-C", box.root];
  expect(await box.spawn(tar).done).toMatchObject({ code: 0 });
  box.env.ADB_HOME = join(box.root, home);
  return box;
}

describe.each(archives)("%s", (archive) => {
  async function unpack() {
    const box = await unpacked(archive, "home");
    const find = async (where: string) => (await box.json(["runs", "--where", where])).runs[0];
    return { box, find };
  }

  test("every run opens whole, and reading changes no file", async () => {
    const { box, find } = await unpack();
    const files = () =>
      [...new Bun.Glob("{home,project}/**").scanSync({ cwd: box.root, dot: true })]
        .sort()
        .map((path) => [path, Bun.hash(readFileSync(join(box.root, path)))]);
    const before = files();
    const { runs, problems } = await box.json(["runs"]);
    expect(problems).toEqual([]);
    const brief = (run) => [run.experiment, run.condition.slice(0, 12), run.seed, run.state, run.params];
    expect(runs.map(brief).reverse()).toEqual([
      ["train", "dc4818dea39b", 1, "completed", { label: "007", width: 1 }],
      ["train", "c372c4b99023", 1, "completed", { label: "007", width: 2 }],
      ["train", "dc4818dea39b", 2, "completed", { label: "007", width: 1 }],
      ["train", "c372c4b99023", 2, "completed", { label: "007", width: 2 }],
      ["plain", "17025180ba91", 1, "completed", {}],
      ["broken", "0c5383b5a95d", 1, "failed", {}],
      ["probe", "32bc888232f4", 1, "completed", { argv: ["echo", "loss=0.125"] }],
      ["long", "4b19a3922193", 1, "completed", {}],
      ["long", "4b19a3922193", 2, "interrupted?", {}],
    ]);
    expect(runs[0].metrics).toEqual({ step: 7 });
    expect(runs[2].metrics).toEqual({ loss: 0.125 });
    expect(await box.json(["show", runs[3].id])).toMatchObject({ exit_code: 3, reason: "exit code 3" });
    expect((await box.ok(["logs", runs[3].id])).stdout).toContain("out of memory");

    const kept = await find("params.width = 2 and seed = 1");
    expect(await box.json(["show", kept.id])).toMatchObject({
      tags: ["paper"],
      note: "Kept for the paper",
      cost_usd: 0.25,
      metrics: { accuracy: 22, loss: 0.5, "instance/right": 1, "損失@1": "NaN" },
    });
    expect((await box.ok(["runs", "--csv"])).stdout).toContain(",12345678901234567890,NaN");
    expect((await box.json(["compare", "train"])).conditions).toMatchObject([
      { params: { width: 2 }, n: 2, mean: 23 },
      { params: { width: 1 }, n: 2, mean: 11.5 },
    ]);
    expect((await box.json(["list"])).experiments.map(({ title, based_on }) => [title, based_on])).toEqual([
      ["As new writes it", ["train"]],
      ["The broken one", []],
      ["The long one", []],
      ["The plain one", ["train"]],
      ["The train one", []],
    ]);
    await box.ok(["validate", "--all"]);

    const server = await box.serve();
    expect(await server.api(`/runs/${kept.id}/series?name=loss`)).toMatchObject({
      x: [0, 1, 2, 3],
      y: [1, "NaN", "Infinity", 0.5],
    });
    expect(await (await server.get(`/api/v1/runs/${kept.id}/artifacts/n é.txt`)).text()).toBe("seed 1\n");
    expect(await server.api(`/batches/${runs[0].batch}`)).toMatchObject({
      state: "interrupted?",
      runs: [{ state: "completed" }, { state: "interrupted?" }, { state: "cancelled" }],
    });
    for (const { id } of runs) expect((await server.get(`/runs/${id}`)).status).toBe(200);
    expect(files()).toEqual(before);
  });

  test("the same code is still the same condition, a run repeats, and a killed batch resumes", async () => {
    const { box, find } = await unpack();
    await box.ok(["run", "train", "--grid", "width=1,2", "--replicates", "2", "--ensure"]);
    expect((await box.json(["runs"])).total).toBe(9);

    const { id } = await find("params.width = 2 and seed = 1");
    await box.ok(["rerun", id]);
    const again = await find("params.width = 2 and seed = 1");
    expect(again.id).not.toBe(id);
    expect(again).toMatchObject({ state: "completed", metrics: { accuracy: 22 } });

    const { batch } = await find("experiment = 'long'");
    expect((await box.ok(["run", "--resume", batch])).stdout).toContain("resumed at 7");
    expect((await box.json(["runs", "--where", "experiment = 'long' and state = 'completed'"])).total).toBe(3);
  });

  test.each(["project", "project-sqlite"])("the searches of %s open, and the killed one resumes", async (name) => {
    const { box } = await unpack();
    const cwd = join(box.root, name);
    const search = (...args: string[]) => box.json(["search", ...args], { cwd });
    const { searches, problems } = await search("list");
    expect(problems).toEqual([]);
    const [killed, done] = searches;
    expect(await search("show", done.ref)).toMatchObject({
      state: "done",
      metric: "points",
      selected: { candidate_id: "c001", val_score: 1001 },
      candidates: [
        { candidate_id: "c000", operator: "baseline", val_score: 1, pruned: false },
        { candidate_id: "c001", operator: "draft", val_score: 1001, pruned: false },
        { candidate_id: "c002", operator: "draft", val_score: 1002, pruned: true },
      ],
    });
    expect(killed).toMatchObject({ state: "stopped", selected: { val_score: 1001 }, budget: { evaluations: 1 } });
    expect(await search("resume", killed.ref, "--no-sandbox")).toMatchObject({
      state: "done",
      selected: { candidate_id: "c003", val_score: 1003 },
    });
    expect(readFileSync(join(cwd, "hillclimb/runs", killed.launch, "searches/p/best/solution.sh"), "utf8")).toBe(
      "echo 1003\n",
    );

    const server = await box.serve([], { cwd });
    expect((await server.post(`/api/v1/searches/${killed.ref}/resume?max_evaluations=3&sandbox=false`)).status).toBe(
      202,
    );
    await box.ok(["wait", killed.ref], { cwd });
    expect(await search("show", killed.ref)).toMatchObject({ state: "done", budget: { evaluations: 3 } });
  });
});

describe.each(archives.filter((archive) => archive !== "0.1.0.tar.gz"))("the findings of %s", (archive) => {
  async function unpack() {
    const box = await unpacked(archive, "lab-home");
    const cwd = join(box.root, "lab");
    const json = (...args: string[]) => box.json(args, { cwd });
    const batchOf = async (name: string) => (await json("batches")).batches.find((one) => one.experiment === name).id;
    return { box, cwd, json, batchOf };
  }

  test("a race, a tuning and a gate give what they found", async () => {
    const { box, cwd, json, batchOf } = await unpack();
    expect(await json("compare", "--batch", await batchOf("raced"))).toMatchObject({
      outcome: "winner",
      rule: "anytime",
      conditions: [
        { params: { x: 2 }, n: 4 },
        { params: { x: 0 }, n: 4 },
      ],
    });
    expect((await json("show", await batchOf("tuned"))).tuning).toMatchObject({
      best: { params: { x: expect.closeTo(2, 0) }, mean: expect.closeTo(0.25, 0) },
      gain: { outcome: "better" },
    });
    expect((await json("runs", "--where", "state = 'pruned'")).total).toBe(1);
    const server = await box.serve([], { cwd });
    expect(await server.api(`/gates/${await batchOf("gated")}`)).toMatchObject({ outcome: "worse", n: 4 });
    expect((await server.api("/views")).views).toEqual([
      { name: "by-x", query: "experiment=raced&group=params.x&smooth=0.9" },
    ]);
  });

  test("a killed race and a killed tuning go on to their end", async () => {
    const { box, cwd, json, batchOf } = await unpack();
    await box.ok(["run", "--resume", await batchOf("race-killed")], { cwd });
    expect(await json("compare", "race-killed")).toMatchObject({ outcome: "winner", conditions: [{ n: 4 }, { n: 4 }] });
    await box.ok(["run", "--resume", await batchOf("tuning-killed")], { cwd });
    expect((await json("show", "latest")).tuning.best.params.x).toBeCloseTo(2, 0);
  });

  test("imported and streamed runs open, and importing again brings nothing", async () => {
    const { json } = await unpack();
    const { runs, problems } = await json("runs", "--where", "experiment in ('digits', 'streamed')");
    expect([problems, runs.map(({ seed, params, metrics }) => [seed, params, metrics])]).toEqual([
      [],
      [
        [null, { rate: 1 }, { loss: 0.75 }],
        [2, { lr: 0.1 }, { loss: 0.5 }],
        [1, { lr: 0.1 }, { loss: 0.25 }],
      ],
    ]);
    expect(await json("import", "mlruns")).toMatchObject({ imported: 0, problems: [] });
    expect((await json("runs", "--where", "experiment = 'digits'")).total).toBe(2);
  });

  test("a search of a tree gives its patch, and a killed one resumes", async () => {
    const { cwd, json } = await unpack();
    const [killed, done] = (await json("search", "list")).searches;
    expect(done.gain).toMatchObject({ outcome: "better", baseline: 10, selected: 7 });
    expect((await json("search", "diff", done.ref)).patch).toContain("-cost=10\n+cost=7\n");
    expect(await json("search", "resume", killed.ref, "--no-sandbox")).toMatchObject({
      state: "done",
      gain: { outcome: "better", selected: 6 },
    });
    await json("search", "apply", killed.ref);
    expect(readFileSync(join(cwd, "src/cost.sh"), "utf8")).toBe("cost=6\n");
  });
});
