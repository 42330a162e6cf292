// The real MLflow client, from PyPI, logging to the runner.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox";

const python = process.env.INTEROP_MLFLOW_PYTHON as string;

async function record(script: string, env = {}) {
  const box = new Sandbox();
  const result = await box.ok(["exec", "--mlflow", "--", python, join(import.meta.dir, script)], {
    env: { MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "true", ...env },
  });
  return { ...result, ...box.stored()[0] };
}

test("everyday calls become the run's events, past a proxy", async () => {
  let diverted = 0;
  using proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response(`${++diverted}`, { status: 400 }),
  });
  const run = await record("tracking.py", { http_proxy: proxy.url.origin, ALL_PROXY: proxy.url.origin });
  expect(diverted).toBe(0);
  expect(run.record()).toMatchObject({
    logged_params: { lr: "0.01", layers: "[1, 2]", "fold1/lr": "1" },
    logged_tags: { stage: "resumed", "experiment.team": "vision", "mlflow.runName": "outer" },
    metrics: { loss: { last: 0.5, max: "Infinity", count: 4 }, "fold0/loss": { last: 10 }, queued: { last: 3 } },
  });
  const file = (path: string) => readFileSync(join(run.dir, "artifacts", path), "utf8");
  expect([file("notes/n é.txt"), file("fold1/config.json")]).toEqual(["hello", "1"]);
  expect(JSON.parse(file("table.json")).data).toEqual([[1], [2]]);
  expect(run.events("artifact").find(({ name }) => name === "checkpoint/weights.bin").bytes).toBe(200_000_000);
  expect(run.stdout).toContain("does not support the MLflow call POST /api/2.0/mlflow/runs/search");
  expect(run.events("log")).toHaveLength(1);
});

test("autolog, log_input and log_model work for scikit-learn, and the registry is refused by name", async () => {
  const run = await record("autolog.py");
  const { logged_params, logged_tags, metrics } = run.record();
  expect(run.stderr).not.toMatch(/unexpected error|Failed to/i);
  expect(logged_params).toMatchObject({ cv: "2", best_C: "1", "run-1/max_iter": "500" });
  expect(logged_tags["dataset.all"]).toStartWith("iris (");
  expect([metrics.accuracy.count, metrics.training_score.count]).toEqual([1, 1]);
  expect(run.events("artifact").map(({ name }) => name)).toEqual(
    expect.arrayContaining(["final/MLmodel", "best_estimator/model.pkl", "cv_results.csv"]),
  );
  expect(run.events("log").map(({ message }) => message)).toEqual([
    expect.stringContaining("registered-models/create"),
  ]);
  expect(run.stdout).toContain("registered-models/create");
});
