// The real MLflow client, from PyPI, logging to the runner.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox";

const clients = { oldest: process.env.INTEROP_MLFLOW_PYTHON, newest: process.env.INTEROP_NEWEST_MLFLOW_PYTHON };

async function recordWith(python: string | undefined, script: string, env = {}, flag = "--mlflow", code = 0) {
  const box = new Sandbox();
  const result = await box.cli(["exec", flag, "--", python as string, join(import.meta.dir, script)], {
    env: { MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "true", HF_HUB_OFFLINE: "1", ...env },
  });
  expect(result.code, result.stderr).toBe(code);
  return { box, ...result, ...box.stored()[0] };
}

describe.each(Object.entries(clients))("the %s client", (_, python) => {
  const record = (script: string, env = {}) => recordWith(python, script, env);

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
    expect(run.stdout).toContain("does not support the MLflow call POST /api/2.0/mlflow/runs/delete");
    expect(run.events("log")).toHaveLength(1);
  });

  test("autolog, log_input and log_model work for scikit-learn, and a registration is kept as a tag", async () => {
    const run = await record("autolog.py");
    const { logged_params, logged_tags, metrics } = run.record();
    expect(run.stderr).not.toMatch(/unexpected error|Failed to (?!import matplotlib)/i);
    expect(logged_params).toMatchObject({ cv: "2", best_C: "1", "run-1/max_iter": "500" });
    expect(logged_tags["dataset.all"]).toStartWith("iris (");
    expect([metrics.accuracy.count, metrics.training_score.count]).toEqual([1, 1]);
    expect(run.events("artifact").map(({ name }) => name)).toEqual(
      expect.arrayContaining(["final/MLmodel", "best_estimator/model.pkl", "cv_results.csv"]),
    );
    expect(logged_tags).toMatchObject({
      "registered_model.iris": "final",
      "registered_model.iris.aliases": "champion",
    });
    expect(run.events("log")).toEqual([]);
  });

  test("of asynchronous calls, the one made last gives the result", async () => {
    expect((await record("burst.py")).record().metrics.done).toMatchObject({ last: 29, min: 0, max: 29 });
  });

  test("a script that sets its own address earns a warning", async () => {
    expect((await record("elsewhere.py")).stderr).toContain("warning: nothing was logged through MLflow");
  });
});

test("what Hugging Face's callback logs after training is the headline", async () => {
  const { metrics, warnings } = (await recordWith(clients.newest, "hugging_face.py")).record();
  expect([metrics, warnings]).toEqual([{ eval_accuracy: { last: 0.91, min: 0.3, max: 0.91, count: 2 } }, undefined]);
});

test("a run fails if the client drops its last value at exit, so that no earlier one passes for its result", async () => {
  const env = { NO_FLUSH: "1", MLFLOW_ASYNC_LOGGING_BUFFERING_SECONDS: "2" };
  const { phase, reason, metrics } = (await recordWith(clients.newest, "hugging_face.py", env, "--mlflow", 1)).record();
  expect([phase, metrics.eval_accuracy.last]).toEqual(["failed", 0.3]);
  expect(reason).toContain("mlflow.flush_async_logging()");
});

test("Optuna's callback earns a warning, and with --mlflow-split each trial is a run", async () => {
  expect((await recordWith(clients.newest, "study.py")).stderr).toContain("--mlflow-split");
  const { box } = await recordWith(clients.newest, "study.py", {}, "--mlflow-split");
  const { conditions } = await box.json(["compare", "study", "--metric", "loss", "--goal", "min"]);
  expect(conditions.map(({ params, mean }) => [params.x, mean])).toEqual([
    [2, 0],
    [1, 1],
    [4, 4],
  ]);
});
