import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import Papa from "papaparse";
import { writeRuns } from "../../scripts/bench/many-runs";
import { indexPath } from "../../src/query/index/database";
import { LocalIndex } from "../../src/query/index/local";
import { metricNames, statsOf } from "../../src/query/run/stats";
import { chartedOf } from "../../src/query/series/chart";
import { Home } from "../../src/runs/home";
import { testWith } from "../support/needs";
import { executable, printing, Sandbox, waitingFor } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

const pathOf = (box: Sandbox) => indexPath(new Home(box.home), box.env);
const states = ({ runs }: { runs: { state: string }[] }) => runs.map(({ state }) => state).join();

/** More runs than are swept before each answer, so only the change log can bring news at once. */
function largeHome() {
  const box = new Sandbox();
  return { box, old: Array.from({ length: 210 }, () => plant(box, { experiment: "old" })) };
}

test("in a large home, our own runs are followed from queued to removed with no sweep", async () => {
  const { box } = largeHome();
  box.experiment("live", `${printing({ type: "metric", name: "loss", value: 3 })}\n${waitingFor("go")}`);
  using index = new LocalIndex(new Home(box.home), box.env);
  const live = (where = "") => index.list({ experiment: "live", where });
  expect((await index.list()).total).toBe(210);

  const runner = box.start(["run", "live", "--replicates", "3"]);
  await until(async () => states(await live()) === "queued,queued,running");
  await until(async () => (await live("metrics.loss = 3")).total === 1);
  await box.ok(["stop", (await live()).runs[0]?.id as string]);
  expect(states(await live())).toBe("queued,running");
  box.write({ go: "" });
  await runner.done;
  expect(states(await live())).toBe("completed,completed");

  const [first, second] = box.stored().slice(-2);
  await box.ok(["tag", first?.id as string, "keep"]);
  await box.ok(["rm", "--yes", second?.id as string]);
  expect((await live()).runs).toMatchObject([{ id: first?.id, tags: ["keep"] }]);
  expect(index.reader.find(first?.id.slice(0, 14).toLowerCase() as string).id).toBe(first?.id as string);
  expect(() => index.reader.find("01K")).toThrow("is the start of 210 ids");
});

test("a killed runner's run reads as interrupted?, and its queue is no longer listed", async () => {
  const { box } = largeHome();
  box.experiment("live", "sleep 999");
  using index = new LocalIndex(new Home(box.home), box.env);
  const runner = box.start(["run", "live", "--replicates", "2"]);
  await until(async () => states(await index.list({ experiment: "live" })) === "queued,running");
  runner.child.kill("SIGKILL");
  await runner.child.exited;
  expect(states(await index.list({ experiment: "live" }))).toBe("interrupted?");
});

test("a server finds runs that were copied in, deleted or revived without a word, and a command finds edits too", async () => {
  const { box, old } = largeHome();
  const stalled = plant(box, { phase: "running" });
  utimesSync(`${stalled.dir}/run.json`, 1, 1);
  const server = await box.serve();
  expect(states(await server.api("/runs?limit=1"))).toBe("interrupted?");
  const copied = plant(box, { metrics: { fresh: [1] } });
  rmSync(old[0]?.dir as string, { recursive: true });
  utimesSync(`${stalled.dir}/run.json`, new Date(), new Date());
  await until(async () => states(await server.api("/runs?limit=2")) === "completed,running");
  expect((await server.api("/runs?where=metrics.fresh=1")).runs).toMatchObject([{ id: copied.id }]);
  await until(async () => (await server.api("/runs")).total === 211);

  writeFileSync(`${old[1]?.dir}/notes.json`, '{"tags": ["synced"]}');
  expect((await box.json(["runs", "--where", "tags contains 'synced'"])).total).toBe(1);
});

test("an index that is junk, cut short, deleted or locked gives the same answers, and holds up no run", async () => {
  const box = new Sandbox();
  for (const lr of [1, 2, 3]) plant(box, { params: { lr }, metrics: { loss: [lr] } });
  box.experiment("quick", "true");
  const ask = () => box.json(["runs", "--where", "params.lr > 1", "--sort=-metrics.loss"]);
  const answer = await ask();
  expect(answer.total).toBe(2);
  const server = await box.serve();
  const askServer = () => server.api("/runs?where=params.lr>1&sort=-metrics.loss");
  const harms = [
    () => writeFileSync(pathOf(box), "junk ".repeat(5000)),
    () => writeFileSync(pathOf(box), readFileSync(pathOf(box)).subarray(0, 9000)),
    () => writeFileSync(pathOf(box), ""),
    () => rmSync(`${box.env.HOME}/.cache/trialbook`, { recursive: true }),
  ];
  for (const asker of [askServer, ask]) {
    for (const harm of harms) {
      harm();
      expect(await asker()).toEqual(answer);
      expect(readFileSync(pathOf(box), "latin1")).toStartWith("SQLite format 3");
    }
  }
  using lock = new Database(pathOf(box));
  lock.run("BEGIN EXCLUSIVE");
  await box.ok(["run", "quick"]);
  expect(await Promise.all([ask(), askServer()])).toEqual([answer, answer]);
});

test("a cache folder that cannot be made only costs time", async () => {
  const box = new Sandbox();
  plant(box);
  expect((await box.json(["runs"], { env: { XDG_CACHE_HOME: `${box.project}/trialbook.yaml` } })).total).toBe(1);
});

testWith("unshare")("a read-only home is listed", async () => {
  const box = new Sandbox();
  plant(box, { metrics: { loss: [1] } });
  const script = 'mount --bind -o ro "$ADB_HOME" "$ADB_HOME" && ! touch "$ADB_HOME/x" && "$0" runs --json';
  const { stdout } = await box.spawn(["unshare", "-rm", "sh", "-c", script, executable]).done;
  expect(JSON.parse(stdout).runs).toMatchObject([{ metrics: { loss: 1 } }]);
  expect(readdirSync(box.home).sort()).toEqual(["conditions", "runs"]);
});

test("damage is reported by path, hides no other run, and is forgotten once mended", async () => {
  const box = new Sandbox();
  const [empty, torn, nuls, noted] = [1, 2, 3, 4, 5].map(() => plant(box, { metrics: { loss: [1] } }));
  box.experiment("ours", "echo hello");
  const ours = await box.run("ours");
  expect((await box.json(["runs"])).problems).toEqual([]);
  const record = readFileSync(`${empty?.dir}/run.json`);
  writeFileSync(`${empty?.dir}/run.json`, "");
  for (const dir of [torn?.dir, ours.dir]) appendFileSync(`${dir}/events-00001.jsonl`, '{"v":0,"ts');
  appendFileSync(`${nuls?.dir}/events-00001.jsonl`, Buffer.alloc(100));
  writeFileSync(`${noted?.dir}/notes.json`, '{"tags": 3}');
  box.write({ "runs/.DS_Store": "x", "runs/notes.txt": "x", [`runs/${torn?.condition}/Thumbs.db`]: "x" }, box.home);

  const list = await box.json(["runs"]);
  expect(list.total).toBe(5);
  expect(list.runs.filter((run: { metrics: { loss?: number } }) => run.metrics.loss === 1)).toHaveLength(4);
  expect(list.problems.map(({ path }: { path: string }) => path)).toEqual([
    `${ours.dir}/events-00001.jsonl`,
    `${noted?.dir}/notes.json`,
    `${nuls?.dir}/events-00001.jsonl`,
    `${torn?.dir}/events-00001.jsonl`,
    `${empty?.dir}/run.json`,
  ]);
  writeFileSync(`${empty?.dir}/run.json`, record);
  const mended = await box.json(["runs"]);
  expect([mended.total, mended.problems.length]).toEqual([6, 4]);
});

test("commands that index at the same time agree", async () => {
  const { box } = largeHome();
  const lists = await Promise.all([1, 2, 3, 4].map(() => box.json(["runs"])));
  expect(lists.map(({ total }) => total)).toEqual([210, 210, 210, 210]);
});

test("run, logs and stop never open the index", async () => {
  const box = new Sandbox();
  box.experiment("quick", "echo hello");
  const { id } = await box.run("quick");
  for (const command of ["logs", "stop"]) await box.ok([command, id]);
  expect(existsSync(pathOf(box))).toBe(false);
  await box.ok(["runs"]);
  expect(existsSync(pathOf(box))).toBe(true);
});

test("an experiment's headline is its best condition's mean, with each seed once and no NaN", async () => {
  const box = new Sandbox();
  const run = (lr: number, seed: number, loss: unknown, more = {}) =>
    plant(box, { params: { lr }, seed, metrics: { loss: [loss] }, results: { loss: "min" }, ...more });
  run(1, 1, 100);
  run(1, 1, 2);
  run(1, 2, 4, { project: "lab" });
  run(1, 3, 0, { phase: "failed" });
  run(2, 1, "NaN");
  const last = run(3, 1, 5);
  run(4, 1, 0, { project: "another" });
  using index = new LocalIndex(new Home(box.home), box.env);
  expect((await index.ask("experiments", [{ projectOrNone: "lab" }])).get("fit")).toMatchObject({
    total: 6,
    states: { completed: 5, failed: 1 },
    last_run: { id: last.id },
  });
  const [lowest, highest] = await index.ask("headlines", [
    { scope: { experiment: "fit", projectOrNone: "lab" }, metric: "loss", goal: "min" },
    { scope: { experiment: "fit" }, metric: "loss", goal: "max" },
  ]);
  expect(lowest).toMatchObject({ metric: "loss", mean: 3, n: 2, params: { lr: 1 } });
  expect(highest).toMatchObject({ mean: 5, n: 1 });
  expect(await index.all({ conditions: [last.condition] })).toMatchObject([{ metric_stats: { loss: { max: 5 } } }]);
  expect(await index.all({ experiment: "fit' or '1'='1" })).toEqual([]);
});

test("a condition that keeps failing is no headline, however well its other seed did", async () => {
  const box = new Sandbox();
  for (const [seed, loss] of [0, "NaN", "NaN", "NaN"].entries()) {
    plant(box, { params: { lr: 9 }, seed, metrics: { loss: [loss] }, ...(seed === 3 && { phase: "interrupted" }) });
    plant(box, { params: { lr: 1 }, seed, metrics: { loss: [2] } });
  }
  using index = new LocalIndex(new Home(box.home), box.env);
  const [headline] = await index.ask("headlines", [{ scope: { experiment: "fit" }, metric: "loss", goal: "min" }]);
  expect(headline).toMatchObject({ mean: 2, n: 4, params: { lr: 1 } });
});

test("the command, the route and the page agree, and exports keep text as text", async () => {
  const box = new Sandbox();
  const ids = [
    { params: { lr: 10, name: "=1+1" }, metrics: { "a,b": [-2], 損失: ["NaN"] }, seed: 13227241893977258075n },
    { params: { lr: 2, name: '@x\n"y"', deep: { list: [1, "a"] } } },
    { params: { lr: 1, unmatched: 1 } },
  ].map((run) => plant(box, run).id);
  const flags = ["runs", "--where", "params.lr > 1", "--sort", "params.lr"];
  const query = "where=params.lr>1&sort=params.lr";
  const server = await box.serve();
  const text = async (path: string) => (await server.get(path)).text();
  const json = await text(`/api/v1/runs?${query}`);
  expect(json).toContain('"seed":13227241893977258075');
  expect((await box.ok([...flags, "--json"])).stdout).toBe(`${json}\n`);
  expect(await text(`/api/v1/runs?${query}&format=json`)).toBe(`${json}\n`);
  expect((await text(`/runs?${query}`)).match(/(?<=<tr id="run-)\w+/g)).toEqual([ids[1], ids[0]] as never);
  expect((await box.ok(flags)).stdout.match(/^01\w+/gm)).toEqual([ids[1]?.slice(0, 12), ids[0]?.slice(0, 12)] as never);

  const csv = (await box.ok([...flags, "--csv"])).stdout;
  expect(await text(`/api/v1/runs?${query}&format=csv`)).toBe(csv);
  expect(csv).not.toContain("unmatched");
  expect(Papa.parse(csv, { header: true, skipEmptyLines: true }).data).toMatchObject([
    { id: ids[1], "params.name": '\'@x\n"y"', "params.deep.list": '[1,"a"]', "metrics.a,b": "" },
    { seed: "13227241893977258075", "params.name": "'=1+1", "metrics.a,b": "-2", "metrics.損失": "NaN" },
  ]);
  const chosen = await box.ok([...flags, "--csv", "--columns", "params.lr,max(metrics.`a,b`)"]);
  expect(chosen.stdout).toBe('params.lr,"max(metrics.a,b)"\n2,\n10,-2\n');

  const refused = await server.get("/api/v1/runs?where=params.l>1&format=csv");
  expect([refused.status, (await refused.json()).error.hint]).toEqual([400, 'Did you mean "params.lr"?']);
  expect((await box.cli(["runs", "--where", "params.l>1"])).code).toBe(2);
  expect(await server.api("/runs?limit=1&offset=7")).toMatchObject({ total: 3, runs: [] });
});

test("the index's answers are plain data, which could cross to another thread", async () => {
  const box = new Sandbox();
  plant(box, { experiment: "e" });
  using index = new LocalIndex(new Home(box.home), box.env);
  const asked = {
    list: {},
    matchedSince: { selection: {} },
    table: {},
    columns: {},
    names: {},
    experimentNames: {},
    completions: { where: "s" },
  };
  for (const [name, args] of Object.entries(asked)) {
    const answer = await index.ask(name, args);
    expect([name, structuredClone(answer)]).toStrictEqual([name, answer]);
  }
});

test("a run's stats come back from the index as they went in, whether it has few metrics or many", async () => {
  const box = new Sandbox();
  const odd = {
    text: ["a"],
    flag: [true],
    lost: [1, "NaN"],
    long: [13227241893977258075n],
    "\ufeffmarked": [1],
    7: [2],
  };
  const many = Object.fromEntries(Array.from({ length: 80 }, (_, at) => [`m${at}`, at % 2 ? [at, -0.1] : [at]]));
  for (const metrics of [{}, odd, { ...many, ...odd, ["__proto__"]: [3] }, many]) plant(box, { metrics });
  using index = new LocalIndex(new Home(box.home), box.env);
  const runs = await index.all();
  const details = await Promise.all(runs.map((run) => index.reader.detail(run)));
  expect(chartedOf(runs)).toEqual(chartedOf(details));
  expect(metricNames(runs)).toEqual(metricNames(details));
  for (const [at, { metrics, metric_stats }] of details.entries()) {
    for (const name of [...metricNames(runs), "toString"])
      expect(statsOf(runs[at], name)).toEqual(statsOf({ metric_stats }, name));
    expect([runs[at].metrics, runs[at].metric_stats]).toEqual([metrics, metric_stats]);
  }
  expect(runs.map(({ metrics }) => Object.keys(metrics).length)).toEqual([80, 87, 6, 0]);
});

test("runs are found by the start of their source's hash, or of their commit", async () => {
  const box = new Sandbox();
  const [first, second] = ["ab", "cd"].map((pair) => pair.repeat(20));
  const ids = [
    `git:${first}`,
    `dirty:git+https://example.org/cd?rev=${first}`,
    `git:${second}`,
    "dirty:unversioned",
  ].map((fetch_ref, at) => {
    const { id, dir } = plant(box);
    const record = JSON.parse(readFileSync(`${dir}/run.json`, "utf8"));
    writeFileSync(`${dir}/run.json`, JSON.stringify({ ...record, fetch_ref, source: `content:sha256:e${at}f` }));
    return id;
  });
  using index = new LocalIndex(new Home(box.home), box.env);
  const found = async (where: string, sort = "id") =>
    (await index.all({ where, sort })).map(({ id }) => ids.indexOf(id));
  expect(await found("revision = 'ABAB'")).toEqual([0, 1]);
  expect(await found("revision = 'cd'")).toEqual([2]);
  expect(await found(`revision != 'git:${first}'`)).toEqual([1, 2, 3]);
  expect(await found("revision = 'abab' and not revision contains 'dirty'")).toEqual([0]);
  expect(await found("source in ('e1', 'content:sha256:e3f', 'c')", "-source")).toEqual([3, 1]);
  const csv = await box.ok(["runs", "--csv", "--where", "source = 'e2'", "--columns", "source,revision"]);
  expect(csv.stdout).toBe(`source,revision\ncontent:sha256:e2f,git:${second}\n`);
});

test("a home that is read by several threads is read whole, and a command finds an edit in place there", async () => {
  const box = new Sandbox();
  const home = new Home(box.home);
  const records = [...writeRuns(home, 0, 3100, false)];
  const isLow = ({ metrics }) => metrics.loss.last < 0.2;
  const low = (...flags: string[]) => box.json(["runs", "--where", "metrics.loss < 0.2", "--sort", "id", ...flags]);
  expect((await low("--all")).runs.map(({ id }) => id)).toEqual(records.filter(isLow).map(({ run }) => run));

  const [edited, emptied, removed] = records
    .filter(isLow)
    .map(({ run, condition }) => home.runDir({ id: run, condition }));
  writeFileSync(`${edited}/run.json`, readFileSync(`${edited}/run.json`, "utf8").replaceAll('"last": 0', '"last": 9'));
  writeFileSync(`${emptied}/run.json`, "");
  rmSync(removed, { recursive: true });
  const after = await low();
  expect(after).toMatchObject({ total: records.filter(isLow).length - 3, problems: [{ path: `${emptied}/run.json` }] });
  expect(await (await box.serve()).api("/runs?where=metrics.loss<0.2&sort=id")).toEqual(after);
});

test("a large answer that is asked for again shares the runs that are the same, and has every change", async () => {
  const box = new Sandbox();
  const home = new Home(box.home);
  const [first, second, ...others] = [...writeRuns(home, 0, 1010)].map(({ run }) => run);
  using index = new LocalIndex(home, box.env);
  const again = async () => {
    using anew = new LocalIndex(home, { XDG_CACHE_HOME: `${box.root}/other-cache` });
    const runs = await index.all();
    expect(runs).toEqual(await anew.all());
    return new Map(runs.map((run) => [run.id, run]));
  };
  const before = await again();
  // The newest row's number is the one that SQLite uses again.
  await box.ok(["tag", first, "keep"]);
  const tagged = await again();
  expect(tagged.get(first).tags).toEqual(["keep"]);
  expect(tagged.get(others[0])).toBe(before.get(others[0]));

  // These are indexed by another process before this one hears of them.
  await box.ok(["rm", "--yes", second]);
  box.experiment("later", "true");
  const later = await box.run("later");
  await box.ok(["runs"]);
  const changed = await again();
  expect([changed.has(second), changed.has(later.id)]).toEqual([false, true]);
  rmSync(pathOf(box));
  await box.ok(["rm", "--yes", first]);
  expect((await again()).size).toBe(1009);
});
