// What an imported run is filed under, and what a later import says of the earlier ones.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { boardFile, mlflowId, mlflowRun, mlflowTags } from "../support/foreign-logs";
import { Sandbox } from "../support/sandbox";

function store() {
  const box = new Sandbox();
  let count = 0;
  const add = (name: string, params = {}, { parent, acc = 1, status } = {}) => {
    box.write({ ...mlflowRun(count, params, { acc: [acc] }, status), ...mlflowTags(count, name, parent) });
    return count++;
  };
  const names = async (path = "mlruns") => {
    await box.ok(["import", path]);
    const records = box.stored().map((run) => run.record());
    return records.sort((a, b) => a.origin.id.localeCompare(b.origin.id)).map(({ params }) => params.mlflow_run);
  };
  return { box, add, names };
}

function database(box: Sandbox, sql: string) {
  using db = new Database(join(box.project, "mlflow.db"));
  db.run(sql);
}

const TABLES = `CREATE TABLE experiments (experiment_id, name, lifecycle_stage); INSERT INTO experiments VALUES (1, 'e', 'active');
  CREATE TABLE runs (run_uuid, experiment_id, status, start_time, end_time, artifact_uri, lifecycle_stage);
  CREATE TABLE params (run_uuid, key, value); CREATE TABLE tags (run_uuid, key, value);
  CREATE TABLE metrics (run_uuid, key, value, timestamp, step, is_nan);
  INSERT INTO runs VALUES ('a', 1, 'FINISHED', 1000, 2000, '', 'active'), ('b', 1, 'FINISHED', 1001, 2000, '', 'active');`;

test("every fold counts, and folds line up across seeds", async () => {
  const { box, add } = store();
  for (const [lr, folds] of Object.entries({ 0.1: [0.9, 0.9, 0.6], 0.3: [0.6, 0.6, 0.7] })) {
    for (const seed of [0, 1]) {
      const parent = add(`bold-owl-${seed}`, { lr, seed });
      for (const [at, acc] of folds.entries()) add(`fold${at}`, {}, { parent, acc });
    }
  }
  await box.ok(["import", "mlruns"]);
  const where = "params.mlflow_run is not null";
  const { conditions } = await box.json(["compare", "digits", "--by", "parent.lr", "--where", where]);
  expect(conditions.map(({ n, mean }) => [n, mean])).toEqual([
    [2, expect.closeTo(0.8, 9)],
    [2, expect.closeTo(1.9 / 3, 9)],
  ]);
});

test("a run is filed alike whenever and by whatever path it is imported", async () => {
  const { box, add, names } = store();
  const parent = add("outer", { seed: 4 });
  add("seed4-fold0", {}, { parent });
  expect(await names()).toEqual([undefined, "fold0"]);
  add("seed4-fold1", {}, { parent });
  for (const name of ["wise-yak-7", "able-ant-90"]) add(name, { depth: 2 }, { parent });
  expect(await box.json(["import", "mlruns"])).toMatchObject({ imported: 3, updated: 0, skipped: 2 });
  expect(await names(`mlruns/1/${mlflowId(4)}`)).toEqual([undefined, "fold0", "fold1", "run-1", "run-2"]);
});

test.each([
  [["train", "train"], [1, 1], 3, false],
  [["bold-owl-1", "wise-yak-22"], [1, 1], 3, false],
  [["first", "second"], [1, 2], 3, false],
  [["crashed", "again"], [1, 1], 4, false],
  [["cv-fold-1", "cv-fold-2"], [1, 1], 3, true],
])(
  "outer runs %p with the seeds %p, the first in state %p, are kept apart: %p",
  async (given, seeds, status, apart) => {
    const { add, names } = store();
    for (const [at, name] of given.entries()) add(name, { lr: 1, seed: seeds[at] }, { status: at ? 3 : status });
    expect(await names()).toEqual(apart ? given : [undefined, undefined]);
  },
);

test("a database's runs are kept apart by the same rule", async () => {
  const { box, names } = store();
  database(
    box,
    `${TABLES} INSERT INTO params VALUES ('a', 'seed', '1'), ('b', 'seed', '1');
    INSERT INTO tags VALUES ('a', 'mlflow.runName', 'svm'), ('b', 'mlflow.runName', 'forest')`,
  );
  expect(await names("mlflow.db")).toEqual(["svm", "forest"]);
});

const DELETIONS = {
  "a run in folders": (box: Sandbox) => {
    const path = `mlruns/1/${mlflowId(0)}/meta.yaml`;
    box.write({ [path]: readFileSync(join(box.project, path), "utf8").replace("active", "deleted") });
  },
  "an experiment in folders": (box: Sandbox) => {
    mkdirSync(join(box.project, "mlruns/.trash"));
    renameSync(join(box.project, "mlruns/1"), join(box.project, "mlruns/.trash/1"));
  },
  "a run in a database": (box: Sandbox) =>
    database(box, "UPDATE runs SET lifecycle_stage = 'deleted' WHERE run_uuid = 'a'"),
};

test.each(Object.entries(DELETIONS))(
  "after MLflow deletes %s, an import says how to remove ours",
  async (_, remove) => {
    const { box, add } = store();
    add("doomed");
    for (const [path, text] of Object.entries(mlflowRun(1, {}, {}))) box.write({ [path.replace("/1/", "/2/")]: text });
    database(box, TABLES);
    await box.ok(["import", "mlruns"]);
    remove(box);
    const { stdout } = await box.ok(["import", "mlruns"]);
    expect([stdout, box.stored().length]).toEqual([expect.stringContaining("counted: 1 run imported earlier"), 4]);
    await box.ok([...stdout.match(/trialbook (rm .*)/)[1].split(" "), "--yes"]);
    expect(await box.json(["import", "mlruns"])).toMatchObject({ imported: 0, skipped: 3, deleted_at_origin: [] });
  },
);

test("a wider folder takes over the TensorBoard runs of a narrower one, which then says where they are", async () => {
  const box = new Sandbox();
  for (const [name, acc] of Object.entries({ adam: 0.75, sgd: 0.5 }))
    box.write({ [`runs/${name}/seed1/events.out.tfevents.1.host`]: boardFile("acc", [acc]) });
  await box.ok(["import", "runs/adam"]);
  await box.ok(["tag", box.stored()[0].id, "keep"]);
  expect(await box.json(["import", "runs"])).toMatchObject({ imported: 1, updated: 1, elsewhere: [] });
  expect(await box.json(["import", "runs"])).toMatchObject({ skipped: 2, elsewhere: [] });
  const [best] = (await box.json(["compare", "runs"])).conditions;
  expect(best).toMatchObject({ params: { folder: "adam" }, mean: 0.75 });
  expect([(await box.json(["show", best.runs[0]])).tags, box.stored().length]).toEqual([["keep"], 2]);
  expect((await box.ok(["import", "runs/adam"])).stdout).toMatch(
    /experiment runs, and not adam: 1 run.*--experiment adam/s,
  );
  expect(await box.json(["import", "runs/adam", "--experiment", "adam"])).toMatchObject({ updated: 1 });
});
