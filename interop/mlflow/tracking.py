"""Uses MLflow's everyday calls, and asserts what it reads back."""

import pathlib
import tempfile

import mlflow

mlflow.set_experiment("everyday")
mlflow.set_experiment_tag("team", "vision")
with mlflow.start_run(run_name="outer", tags={"stage": "try"}) as run:
    mlflow.log_params({"lr": 0.01, "layers": [1, 2]})
    for step, loss in enumerate([1, float("nan"), float("inf"), 0.5]):
        mlflow.log_metric("loss", loss, step=step)
    mlflow.log_metrics({"queued": 3}, synchronous=False).wait()
    mlflow.log_text("hello", "notes/n é.txt")
    mlflow.log_dict({"a": 1}, "config.json")
    mlflow.log_table({"x": [1]}, "table.json")
    mlflow.log_table({"x": [2]}, "table.json")
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "weights.bin").write_bytes(bytes(200_000_000))
        mlflow.log_artifacts(folder, "checkpoint")
    for fold in range(2):
        with mlflow.start_run(run_name=f"fold{fold}", nested=True):
            mlflow.log_param("lr", fold)
            mlflow.log_metric("loss", 10 + fold)
            mlflow.log_text(str(fold), "config.json")

run_id = run.info.run_id
with mlflow.start_run(run_id=run_id):
    mlflow.set_tag("stage", "resumed")

client = mlflow.MlflowClient()
assert client.get_run(run_id).data.metrics == {"loss": 0.5, "queued": 3}
assert [point.step for point in client.get_metric_history(run_id, "loss")] == [0, 1, 2, 3]
assert [file.path for file in client.list_artifacts(run_id, "notes")] == ["notes/n é.txt"]
assert mlflow.artifacts.load_text(f"runs:/{run_id}/notes/n é.txt") == "hello"
assert list(mlflow.load_table("table.json", run_ids=[run_id]).x) == [1, 2]
assert [found.name for found in mlflow.search_experiments(filter_string="name LIKE 'every%'")] == ["everyday"]
worst = mlflow.search_runs(filter_string=f"tags.mlflow.parentRunId = '{run_id}'", order_by=["metrics.loss DESC"])
assert list(worst["metrics.loss"]) == [11, 10]
try:
    client.delete_run(run_id)
except mlflow.MlflowException as error:
    print(error)
