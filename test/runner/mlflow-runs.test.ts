// A script that starts several MLflow runs.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readSeries } from "../../src/query/series/series";
import { tracking } from "../support/mlflow";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

async function script(setting?: string) {
  const client = await tracking(new Sandbox(), [], setting);
  const logMetric = (run_id: string, value: number) =>
    client.call("runs/log-metric", { run_id, key: "acc", value, timestamp: 1 });
  const logParams = (run_id: string, given: object) =>
    client.call("runs/log-batch", { run_id, params: Object.entries(given).map(([key, value]) => ({ key, value })) });
  /** Its metric comes before its params, as from Optuna. */
  const trial = async (value: number, params = {}, fields = {}, status = "FINISHED") => {
    const run_id = await client.create(fields);
    await logMetric(run_id, value);
    await logParams(run_id, params);
    await client.call("runs/update", { run_id, status });
    return run_id;
  };
  const parts = () =>
    client.box
      .stored()
      .map((run) => ({ ...run.record(), dir: run.dir }))
      .filter(({ split_from }) => split_from === client.run.id)
      .sort((a, b) => a.metrics.acc.last - b.metrics.acc.last);
  return { ...client, trial, logMetric, logParams, parts };
}
const messages = ({ warnings = [] }) => warnings.map(({ message }) => message);

test("a run with no name and no other params continues the one before it, while it is still open", async () => {
  const { run, trial, create, logMetric, logParams, end } = await script();
  await trial(0.3, { lr: "1", epochs: "2" }, { run_name: "training" });
  const later = await create();
  await logParams(later, { lr: "1" });
  await logMetric(later, 0.91);
  await until(() => run.events("metric").length === 2);
  expect(messages(await end())).toEqual([]);
  expect(run.events("metric")).toMatchObject([0.3, 0.91].map((value, step) => ({ name: "acc", value, step })));
});

test("a loop over settings keeps them apart, and says that the headline is the first one's", async () => {
  const { trial, end } = await script();
  for (const lr of [1, 2]) await trial(lr / 10, { epochs: "2", lr: String(lr) });
  await trial(0.25);
  const record = await end();
  expect(record.metrics).toMatchObject({ acc: { last: 0.1, count: 1 }, "run-1/acc": { last: 0.25, count: 2 } });
  expect(messages(record)).toEqual([expect.stringContaining("--mlflow-split")]);
});

test("a loop with no names or params is taken for one run, with a warning", async () => {
  const { trial, end } = await script();
  for (const value of [1, 2, 3]) await trial(value);
  expect(messages(await end())).toEqual([expect.stringContaining("3 MLflow runs with no name")]);
});

test("split runs have their own params, seeds and files, and are compared", async () => {
  const { box, trial, file, end, parts } = await script("{split: true}");
  for (const lr of [0.1, 0.5]) {
    for (const seed of [1, 2, 3]) {
      const id = await trial(lr + seed ** 2 * lr * 0.01, { lr: String(lr), seed: String(seed) });
      await file(`/${id}/note.txt`, { method: "PUT", body: `${lr} ${seed}` });
    }
  }
  expect(messages(await end())).toEqual([]);
  expect(parts().map(({ dir }) => readFileSync(join(dir, "artifacts/note.txt"), "utf8"))).toEqual(
    parts().map(({ params, seed }) => `${params.lr} ${seed}`),
  );
  const { verdict, conditions } = await box.json(["compare", "e", "--metric", "acc", "--goal", "max"]);
  expect([verdict, conditions.map(({ params, n }) => [params, n])]).toEqual([
    "winner",
    [
      [{ lr: 0.5 }, 3],
      [{ lr: 0.1 }, 3],
    ],
  ]);
});

test("split runs inherit their parent's params, and by their names stay apart", async () => {
  const { trial, create, logParams, end, parts } = await script("{split: true}");
  const parent = await create();
  await logParams(parent, { data: "iris" });
  const tags = [{ key: "mlflow.parentRunId", value: parent }];
  for (const [value, run_name] of ["svm", "forest"].entries()) await trial(value, {}, { run_name, tags });
  await end();
  expect(parts().map(({ params }) => params)).toEqual(
    ["svm", "forest"].map((mlflow_run) => ({ data: "iris", mlflow_run })),
  );
});

test("split folds line up across the seeds of one script", async () => {
  const { trial, end, parts } = await script("{split: true}");
  for (const at of [0, 1, 2, 3]) await trial(at, { lr: "1", seed: String(at >> 1) }, { run_name: `fold${at % 2}` });
  await end();
  expect(parts().map(({ params }) => params.mlflow_run)).toEqual(["fold0", "fold1", "fold0", "fold1"]);
});

test("a split run with no new param does not stand in for a script that crashed", async () => {
  const { trial, end, parts } = await script("{split: true}");
  await trial(1, {}, { run_name: "train" });
  await trial(2, { stage: "test" });
  const { condition } = await end(3);
  expect(parts().map(({ params, phase }) => [params, phase])).toEqual([
    [{ mlflow_run: "train" }, "completed"],
    [{ stage: "test" }, "failed"],
  ]);
  expect(parts()[0].condition).not.toBe(condition);
});

test("split runs that log only a seed are one condition, which is not the script's", async () => {
  const { trial, end, parts } = await script("{split: true}");
  for (const seed of [1, 2]) await trial(seed, { seed: String(seed) }, { run_name: `try ${seed}` });
  await end();
  expect(parts().map(({ params, seed }) => [params, seed])).toEqual(
    [1, 2].map((seed) => [{ mlflow_run: "run-1" }, seed]),
  );
});

test("of a script that fails, the last split run is not believed to have finished", async () => {
  const { trial, end, parts } = await script("{split: true}");
  for (const [x, status] of ["FINISHED", "FAILED", "FINISHED"].entries()) await trial(x, { x: String(x) }, {}, status);
  await end(3);
  expect(parts().map(({ phase, reason }) => [phase, reason])).toEqual([
    ["completed", null],
    ["failed", "its MLflow run failed"],
    ["failed", "exit code 3"],
  ]);
});

test("a search filters, orders and pages the script's own runs, and refuses what it cannot read", async () => {
  const { trial, call } = await script();
  for (const x of [2, 3, 1]) await trial(x, { "the path": `a/[${x}].b` }, { run_name: `t${x}` });
  const search = (fields: object) =>
    call("runs/search", { experiment_ids: ["0"], order_by: ["metrics.acc DESC"], ...fields });
  const names = async (fields: object) => (await search(fields)).runs.map(({ info }) => info.run_name).join();
  expect(await names({ filter: "metrics.acc >= 2 and attributes.run_name != 't9'" })).toBe("t3,t2");
  expect(await names({ filter: "params.`the path` LIKE '%[1]_b'" })).toBe("t1");
  expect(await names({ page_token: (await search({ max_results: 2 })).next_page_token })).toBe("t1");
  expect(await search({ filter: "metrics.acc > 1 or metrics.acc < 0" })).toMatchObject({ status: 400 });
});

test("a failed MLflow run in a script that exits with 0 earns a warning", async () => {
  const { trial, end } = await script();
  await trial(1, {}, {}, "FAILED");
  expect(messages(await end())).toEqual([expect.stringContaining("MLflow runs failed")]);
});

test("a script that logs nothing here earns a warning", async () => {
  expect(messages(await (await script()).end())).toEqual([expect.stringContaining("set_tracking_uri")]);
});

test.each([
  ["Failed to submit batch for logging: cannot schedule new futures after interpreter shutdown", "failed"],
  ["Run Id 1: Failed to log run data: Exception: refused", "completed"],
])("a client that says '%s' earns a warning, and its run has %s", async (complaint, phase) => {
  const box = new Sandbox();
  const line = `2026/01/02 03:04:05 ERROR mlflow.utils.async_logging.async_logging_queue: ${complaint}`;
  box.experiment("e", `echo "${line}" >&2`, "capture: {mlflow: true}");
  await box.run("e");
  const record = box.stored()[0].record();
  expect(record.phase).toBe(phase);
  expect(messages(record)).toContainEqual(expect.stringContaining(complaint));
});

test("a metric that turns out to have steps has its true value at step 0, and step 0 earns its warnings", async () => {
  const { box, run, call, create, end } = await script();
  const run_id = await create();
  const steps = { batches: [0, 0, 1, 1], final: [0, 1, 0], plain: [0, 1, 2], stepless: [0, 0] };
  const metrics = Object.entries(steps).flatMap(([key, all]) =>
    all.map((step, at) => ({ key, step, value: at, timestamp: at })),
  );
  await call("runs/log-batch", { run_id, metrics });
  expect(messages(await end())).toEqual([
    expect.stringContaining("points of batches at step 0"),
    expect.stringContaining("last point of final has"),
  ]);
  const series = (name: string) => readSeries(run.dir, { name }, join(box.root, "series"));
  expect(await series("batches")).toMatchObject({ x: [0, 1], y: [1, 3] });
  expect(await series("stepless")).toMatchObject({ x: [0, 1], y: [0, 1] });
});

test.each(["FINISHED", "RUNNING"])("the result is the point logged last, in a run left %s", async (status) => {
  const { call, create, end } = await script();
  const run_id = await create();
  const send = (key: string, value: number, step: number, timestamp: number) =>
    call("runs/log-metric", { run_id, key, value, step, timestamp });
  for (const step of [1, 4, 2, 3]) await send("overtaken", step, step, 7);
  for (const time of [1, 3, 2]) await send("stepless", time, 0, time);
  for (const [time, step] of [1, 2, 1].entries()) await send("restarted", time, step, time);
  await call("runs/update", { run_id, status });
  expect((await end()).metrics).toMatchObject({
    overtaken: { last: 4, count: 5 },
    stepless: { last: 3, count: 4 },
    restarted: { last: 2, count: 3 },
  });
});
