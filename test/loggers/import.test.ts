import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup";
import * as logs from "../support/foreign-logs";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

const { boardFile, boardRecord, mlflowRun, wandb, wandbFile } = logs;
const EVENTS = "events.out.tfevents.1700000000.host";
const points = (run) => run.events("metric").map(({ step, value }) => [step, value]);

function withSweep() {
  const box = new Sandbox();
  for (const [at, noise] of [0.001, -0.002, 0.003, 0, 0.002, -0.001].entries()) {
    const [lr, seed] = [at < 3 ? 0.1 : 0.01, at % 3];
    box.write(mlflowRun(at, { lr, seed, amp: "True" }, { train_loss: [2, 1], val_acc: [0.5, 0.9 - lr + noise] }));
  }
  return box;
}

test("import and compare give a verdict, with typed params, the seed apart, and the runs' own times", async () => {
  const box = withSweep();
  expect((await box.ok(["import", "mlruns"])).stdout).toContain("digits  6 runs  2 conditions");
  const { stdout } = await box.ok(["compare"]);
  expect(stdout).toContain("Winner: lr=0.01");
  expect(stdout).toContain("Nothing says which metric decides, so val_acc does");
  const [first] = box.stored();
  expect(first.record().params).toEqual({ lr: 0.1, amp: true });
  expect(await box.json(["show", first.id])).toMatchObject({
    ...{ seed: 0, state: "completed", duration_s: 0.9, started_at: "2023-11-14T22:13:20.000Z" },
    origin: { tool: "mlflow", id: logs.mlflowId(0) },
  });
  expect(first.envelopes().findLast(({ event }) => event.type === "metric").ts).toBe("2023-11-14T22:13:20.001Z");
});

test("compare passes over a stray newest run, and over params that only name a run or its seed", async () => {
  const box = new Sandbox();
  for (const at of [0, 1, 2, 3, 4, 5]) {
    const params = { "opt/lr": at < 3 ? 0.1 : 0.01, random_state: at % 3, output_dir: `out/${at}` };
    box.write(mlflowRun(at, params, { val_acc: [0.9 - params["opt/lr"] + (at % 2) / 1000] }));
  }
  box.write({ [`stray/${EVENTS}`]: boardRecord("loss", 1, 0, Date.now()) });
  await box.ok(["import", "mlruns"]);
  await box.ok(["import", "stray"]);
  const { stdout } = await box.ok(["compare"]);
  expect(stdout).toMatch(/paired \(3\).*Winner: opt\/lr=0.01.*differ in params.output_dir are merged/s);
});

test("every point keeps its own millisecond, across seconds and as its number gains a digit", async () => {
  const box = new Sandbox();
  const times = Array.from({ length: 1200 }, (_, at) => logs.START + 7 * at - (at % 3) * 9 + 20);
  box.write({ [`runs/${EVENTS}`]: Buffer.concat(times.map((time, at) => boardRecord("loss", 1, at, time + 0.5))) });
  await box.ok(["import", "runs"]);
  const metrics = box
    .stored()[0]
    .envelopes()
    .filter(({ event }) => event.type === "metric");
  expect(metrics.map(({ ts, seq }) => [Date.parse(ts), seq])).toEqual(times.map((time, at) => [time, at + 2]));
});

test("a second import brings only what is new or has grown, and keeps the tags given here", async () => {
  const box = withSweep();
  await box.ok(["import", "mlruns"]);
  await box.ok(["tag", box.stored()[0].id, "keep"]);
  box.write(mlflowRun(7, { lr: 1 }, { val_acc: [0] }));
  appendFileSync(join(box.project, "mlruns/1", logs.mlflowId(0), "metrics/val_acc"), `${logs.START + 2} 0.25 2\n`);
  expect(await box.json(["import", "mlruns"])).toMatchObject({ imported: 1, updated: 1, skipped: 5, problems: [] });
  expect(box.stored()).toHaveLength(7);
  expect(await box.json(["show", box.stored()[0].id])).toMatchObject({ tags: ["keep"], metrics: { val_acc: 0.25 } });
});

test("a dry run writes nothing, and the route imports for the holder of the token", async () => {
  const box = withSweep();
  expect(await box.json(["import", "mlruns", "--dry-run"])).toMatchObject({ imported: 6, dry_run: true });
  expect(existsSync(box.home)).toBe(false);
  const server = await box.serve();
  const body = { paths: ["mlruns"], experiment: "old/digits" };
  expect((await server.get("/api/v1/import", { method: "POST", body: JSON.stringify(body) })).status).toBe(401);
  expect(await (await server.post("/api/v1/import", body)).json()).toMatchObject({
    experiments: [{ name: "old/digits", runs: 6 }],
  });
  expect(await (await server.get(`/runs/${box.stored()[0].id}`)).text()).toContain("Imported from");
});

test("Ctrl-C leaves only whole runs, a second import meanwhile is refused, and the next brings the rest", async () => {
  const box = new Sandbox();
  box.write({ [`runs/a/${EVENTS}`]: boardFile("loss", [1]) });
  box.write({ [`runs/b/${EVENTS}`]: Buffer.concat(Array(300).fill(boardFile("loss", Array(500).fill(2)))) });
  const { child, done } = box.start(["import", "runs"]);
  await until(() => box.stored().length > 1);
  child.kill("SIGSTOP");
  expect((await box.cli(["import", "runs"])).stderr).toContain("another import");
  child.kill("SIGINT");
  child.kill("SIGCONT");
  expect((await done).code).toBe(130);
  expect(box.stored().map((run) => run.record().phase)).toEqual(["completed"]);
  expect(await box.json(["import", "runs"])).toMatchObject({ imported: 1, skipped: 1 });
});

test("TensorBoard: a restart replaces the steps that it repeats, and a moved or copied folder is the same run", async () => {
  const box = new Sandbox();
  box.write({
    [`runs/seed3/${EVENTS}`]: boardFile("loss", [9, 8, 7, 6]),
    [`runs/seed3/${EVENTS}2`]: boardFile("loss", [3], 2),
    "runs/seed3/hparams.yaml": "lr: 0.5\n",
  });
  expect((await box.json(["import", "runs"])).left_out).toEqual({ "values that a restart replaced": 2 });
  expect(points(box.stored()[0])).toEqual([
    [0, 9],
    [1, 8],
    [2, 3],
  ]);
  expect(box.stored()[0].record()).toMatchObject({ experiment: "runs", seed: 3, params: { lr: 0.5 } });
  renameSync(join(box.project, "runs"), join(box.project, "moved"));
  cpSync(join(box.project, "moved/seed3"), join(box.project, "moved/copy"), { recursive: true });
  expect(await box.json(["import", "moved"])).toMatchObject({
    imported: 0,
    skipped: 1,
    left_out: { "copies of a run": 1 },
  });
});

test("a name never becomes a path", async () => {
  const box = new Sandbox();
  const picture = { _type: "image-file", path: "../../../trialbook.yaml" };
  const header = logs.inspectHeader("e");
  box.write({
    [`runs/${EVENTS}`]: boardRecord("../../../../../escaped", Buffer.from("\x89PNG", "latin1"), 1),
    "wandb/run-1-a/run-a.wandb": wandbFile([wandb.run("a"), wandb.row(0, { picture }), wandb.exit()]),
    "logs/a.eval": logs.evalFile({ ...header, eval: { ...header.eval, task: "../../up" } }, []),
  });
  const { left_out, experiments } = await box.json(["import", "."]);
  expect(left_out).toEqual({ "media that are not in the run's folder": 1 });
  expect(experiments.map(({ name }) => name)).toContain("up");
  expect(box.stored().flatMap(({ dir }) => readdirSync(join(dir, "artifacts")))).toEqual([
    expect.stringMatching(/escaped.*png$/),
  ]);
});

test("a damaged log is named, and costs only itself", async () => {
  const box = withSweep();
  box.write({
    [`mlruns/1/${logs.mlflowId(2)}/meta.yaml`]: "",
    "cut.eval": logs.evalFile(logs.inspectHeader("e"), []).subarray(0, -30),
    "wandb/run-1-a/run-a.wandb": wandbFile([wandb.run("a"), wandb.row(0, { a: 1 }), wandb.row(1, { a: 2 })]).subarray(
      0,
      -3,
    ),
  });
  const { imported, problems } = await box.json(["import", "."]);
  expect([imported, problems.map(({ path }) => path.split("/").at(-1)).sort()]).toEqual([
    6,
    ["cut.eval", logs.mlflowId(2), "run-a.wandb"],
  ]);
  expect(
    box
      .stored()
      .map((run) => run.record())
      .find(({ origin }) => origin.tool === "wandb"),
  ).toMatchObject({
    ...{ phase: "interrupted", metrics: { a: { last: 1 } } },
    warnings: [{ message: expect.stringContaining("cut short") }],
  });
});

test("a database is read while it is being written, as far as is committed, and is left as it was", async () => {
  const box = new Sandbox();
  const path = join(box.project, "mlflow.db");
  const db = new Database(path);
  cleanUp(() => db.close());
  db.run(`CREATE TABLE experiments (experiment_id, name, lifecycle_stage); INSERT INTO experiments VALUES (1, 'e', 'active');
    CREATE TABLE runs (run_uuid, experiment_id, status, start_time, end_time, artifact_uri, lifecycle_stage);
    INSERT INTO runs VALUES ('a', 1, 'FINISHED', 1000, 2000, '', 'active'), ('b', 1, 'FINISHED', 1000, 2000, '', 'deleted');
    CREATE TABLE params (run_uuid, key, value); CREATE TABLE tags (run_uuid, key, value);
    CREATE TABLE metrics (run_uuid, key, value, timestamp, step, is_nan); INSERT INTO metrics VALUES ('a', 'm', 1, 1500, 0, 0)`);
  const before = readFileSync(path);
  db.run("BEGIN IMMEDIATE; INSERT INTO metrics VALUES ('a', 'm', 2, 1600, 1, 0)");
  expect(await box.json(["import", "sqlite:///mlflow.db"])).toMatchObject({
    imported: 1,
    left_out: { "deleted runs": 1 },
  });
  expect(points(box.stored()[0])).toEqual([[0, 1]]);
  expect(readFileSync(path)).toEqual(before);
});

test("what is over a limit is refused unread", async () => {
  const box = new Sandbox();
  const bomb = logs.zipOf({ "header.json": Buffer.alloc(1000) });
  // The size that the archive's directory declares.
  bomb.writeUInt32LE(4e9, bomb.lastIndexOf("PK\x01\x02") + 24);
  box.write({
    "bomb.eval": bomb,
    "big.json": JSON.stringify(logs.inspectHeader("e")),
    ...mlflowRun(1, { a: "x".repeat(2e6) }, {}),
  });
  truncateSync(join(box.project, "big.json"), 4e9);
  const { code, stderr } = await box.cli(["import", "."]);
  expect(code).toBe(1);
  for (const said of [/bomb.eval: .* limit of 256 MB/, /big.json: .* limit of 500 MB/, /params .* limit of 1 MB/])
    expect(stderr).toMatch(said);
});

test("a path with no logs is an error that says what is read", async () => {
  const { code, stderr } = await new Sandbox().cli(["import", "."]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("mlruns folder")]);
});
