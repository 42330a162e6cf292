import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tracking } from "../support/mlflow";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

test("metrics, params and tags become events, masked, and a retried request is recorded once", async () => {
  const { box, run, call, create, end } = await tracking();
  const start = { run_name: "r", tags: [{ key: "mlflow.user", value: "ada" }] };
  await create(start);
  const run_id = await create(start);
  const batch = {
    run_id,
    metrics: [1, "NaN", "-Infinity", 0.5].map((value, step) => ({ key: "損失", value, step, timestamp: "7" })),
    params: [{ key: "lr", value: "0.1" }],
    tags: [{ key: "note", value: `is ${box.env.TRIALBOOK_TOKEN}` }],
  };
  const point = { run_uuid: run_id, key: "損失", value: 0.5, step: 3, timestamp: 8 };
  for (const _ of ["sent", "retried"]) {
    expect(await call("runs/log-batch", batch)).toEqual({ status: 200 });
    expect(await call("runs/log-metric", point)).toEqual({ status: 200 });
  }
  const values = [1, "NaN", "-Infinity", 0.5, 0.5];
  expect(run.events("metric").map(({ value }) => value)).toEqual(values);
  expect(run.events("param")).toEqual([{ type: "param", name: "lr", value: "0.1" }]);
  const history = await call(`metrics/get-history?run_id=${run_id}&metric_key=損失`);
  expect(history.metrics.map(({ value }) => value)).toEqual(values);
  expect((await call(`runs/get?run_id=${run_id}`)).run.data).toMatchObject({
    metrics: [{ value: 0.5, step: 3, timestamp: 8 }],
    params: batch.params,
  });
  await call("runs/log-batch", {
    run_id,
    metrics: [9, 8, 7].map((value) => ({ key: "stepless", value, timestamp: 9 })),
  });
  expect(run.events("metric").map(({ step }) => step)).toEqual([0, 1, 2, 3, 3, 0, 1, 2]);
  const { params, logged_params, logged_tags } = await end();
  expect({ params, logged_params, logged_tags }).toEqual({
    params: {},
    logged_params: { lr: "0.1" },
    logged_tags: { "mlflow.user": "ada", note: "is [masked TRIALBOOK_TOKEN]" },
  });
});

test("nested and later runs log under their own names, and another attempt may resume a run", async () => {
  const { box, call, create, end } = await tracking();
  const outer = await create({ run_name: "outer" });
  const nested = { run_name: "fold", tags: [{ key: "mlflow.parentRunId", value: outer }] };
  const ids = [await create(nested), await create(nested), outer, await create({ run_name: "later" })];
  for (const [value, run_id] of ids.entries())
    await call("runs/log-metric", { run_id, key: "f1", value, timestamp: 1 });
  expect((await end()).metrics).toMatchObject({
    "fold/f1": { last: 0 },
    "fold-2/f1": { last: 1 },
    f1: { last: 2, count: 1 },
    "later/f1": { last: 3 },
  });
  for (const [seed, status] of Object.entries({ 1: 200, 2: 404 })) {
    const later = await tracking(box, ["--seed", seed]);
    expect(await later.call(`runs/get?run_id=${outer}`)).toMatchObject({ status });
    await later.end();
  }
});

test("bad and unsupported calls get a 4xx that names the cause, and record nothing", async () => {
  const { address, run, call, create, end } = await tracking();
  const run_id = await create();
  await call("runs/log-parameter", { run_id, key: "lr", value: "1" });
  const metrics = [{ key: "m", value: 1, timestamp: 1 }];
  const refused = [
    ["runs/log-batch", { run_id, metrics, params: [{ key: "lr", value: "2" }] }, 400, "lr was logged as '1'"],
    ["runs/log-batch", { run_id, metrics: [...metrics, { key: "m", value: "x" }] }, 400, "metrics.1.value"],
    ["runs/log-batch", "{", 400, "not a JSON object"],
    ["runs/log-batch", { run_id: "other", metrics }, 404, "no run other"],
    ["runs/delete", {}, 404, "POST /api/2.0/mlflow/runs/delete"],
    ["runs/delete", {}, 404, "does not support"],
  ] as const;
  for (const [path, body, status, message] of refused) {
    expect(await call(path, body)).toMatchObject({ status, message: expect.stringContaining(message) });
  }
  for (const start of [new URL(address).origin, address.replace(/\w{32}$/, "0".repeat(32))]) {
    expect((await fetch(`${start}/api/2.0/mlflow/runs/get?run_id=${run_id}`)).status).toBe(403);
  }
  expect([run.events("metric").length, run.events("log").length]).toEqual([0, 1]);
  await end();
  await expect(fetch(address)).rejects.toThrow();
});

test("uploads stream into artifacts/, appear whole or not at all, and cannot leave it", async () => {
  const { box, run, create, file, end } = await tracking();
  const id = await create();
  const put = (path: string, body: BodyInit = "text", signal?: AbortSignal) =>
    file(`/${id}/${path}`, { method: "PUT", body, signal });
  for (const _ of ["sent", "retried"]) expect((await put("a/n%20%C3%A9.txt")).status).toBe(200);
  expect(await (await file(`/${id}/a/n é.txt`)).text()).toBe("text");
  expect(await (await file(`?path=${id}/a`)).json()).toEqual({
    files: [{ path: "n é.txt", is_dir: false, file_size: 4 }],
  });

  symlinkSync(box.project, join(run.dir, "artifacts/out"));
  for (const path of ["..%2Fx", "%2e%2e%2f%2e%2e%2fx", "out/x", "out/new/x", "a", "x%00", "%ff", ""]) {
    expect([path, (await put(path)).status]).toEqual([path, 400]);
  }
  expect((await file(`/${id}/out/trialbook.yaml`)).status).toBe(400);
  expect([join(run.dir, "x"), join(box.project, "x"), join(box.project, "new")].filter(existsSync)).toEqual([]);

  const abort = new AbortController();
  const endless = new ReadableStream({ start: (controller) => controller.enqueue(new Uint8Array(100_000)) });
  const cut = put("big/model.bin", endless, abort.signal).catch(() => "cut");
  const folder = join(run.dir, "artifacts/big");
  await until(() => existsSync(folder) && readdirSync(folder).some((name) => Bun.file(join(folder, name)).size > 0));
  await end();
  abort.abort();
  await cut;
  expect(readdirSync(folder)).toEqual([]);
  expect(run.events("artifact")).toEqual([
    { type: "artifact", name: "a/n é.txt", path: "artifacts/a/n é.txt", bytes: 4 },
  ]);
});

test("only --mlflow sets the address, which no proxy or inherited run id may divert", async () => {
  const box = new Sandbox();
  const env = { NO_PROXY: "lab.test", MLFLOW_RUN_ID: "old", MLFLOW_TRACKING_URI: "mine" };
  const show = ["--", "sh", "-c", 'echo "$no_proxy|$NO_PROXY|$MLFLOW_RUN_ID|$MLFLOW_TRACKING_URI"'];
  expect((await box.ok(["exec", ...show], { env })).stdout).toBe("|lab.test|old|mine\n");
  expect((await box.ok(["exec", "--mlflow", ...show], { env })).stdout).toStartWith(
    "lab.test,127.0.0.1|lab.test,127.0.0.1||http://127.0.0.1:",
  );
});

test("logged params are shown and filtered as the values that Python printed, while the run is live and after", async () => {
  const { box, run, call, create, end } = await tracking();
  const logged = { lr: "1e-05", amp: "True", code: "007", sizes: "[8, 64]" };
  const params = Object.entries(logged).map(([key, value]) => ({ key, value }));
  await call("runs/log-batch", { run_id: await create(), params });
  const { api, get } = await box.serve();
  const where = (filter: string) => api(`/runs?sort=logged_params.lr&where=${encodeURIComponent(filter)}`);
  const matching = ["lr < 0.001", "amp = true", "code = '007'", "sizes contains 64"].map(
    (test) => `logged_params.${test}`,
  );
  for (const then of [end, () => {}]) {
    expect((await where(matching.join(" and "))).runs).toMatchObject([
      { id: run.id, params: {}, logged_params: logged },
    ]);
    expect((await where("logged_params.lr > 1")).total).toBe(0);
    expect(await (await get(`/runs/${run.id}`)).text()).toMatch(/Logged params.*1e-05/s);
    await then();
  }
  expect((await box.ok(["show", run.id])).stdout).toMatch(/Logged params.*lr +1e-05/s);
  expect((await box.ok(["runs", "--sort=logged_params.code"])).stdout).toContain("007");
  expect((await box.ok(["runs", "--csv"])).stdout).toMatch(/logged_params\.lr.*,0\.00001,/s);
  expect((await box.cli(["runs", "--where", "params.lr = 1"])).stderr).toContain('Did you mean "logged_params.lr"?');
});

test("a logged version keeps its zero, and text in a filter finds a param as it was logged", async () => {
  const box = new Sandbox();
  for (const value of ["3.1", "3.10", "3.9"]) {
    await box.ok(["exec", "--", "sh", "-c", `echo '${JSON.stringify({ type: "param", name: "python", value })}'`]);
  }
  const found = async (test: string) =>
    (await box.json(["runs", "--where", `logged_params.python ${test}`])).runs.map((run) => run.logged_params.python);
  expect(await found("= '3.10'")).toEqual(["3.10"]);
  expect(await found("= '3.1'")).toEqual(["3.1"]);
  expect(await found("!= '3.10'")).toEqual(["3.9", "3.1"]);
  expect(await found("contains '.1'")).toEqual(["3.10", "3.1"]);
  expect(await found("< 3.5")).toEqual(["3.10", "3.1"]);
  const csv = await box.ok(["runs", "--csv", "--columns", "logged_params.python"]);
  expect(csv.stdout.trim().split(/\r?\n/)).toEqual(["logged_params.python", "3.9", "3.10", "3.1"]);
});
