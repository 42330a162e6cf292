"""Fills the MLflow store at the given address, and prints what MLflow's client then reads from it."""

import json
import random
import sys
from pathlib import Path

import mlflow

mlflow.set_tracking_uri(sys.argv[1])
client = mlflow.MlflowClient()
mlflow.set_experiment("team/digits")
for lr in (0.1, 0.01):
    for seed in (1, 2, 3):
        noise = random.Random(f"{lr} {seed}")
        with mlflow.start_run(run_name=f"lr{lr}-{seed}"):
            mlflow.log_params({"lr": lr, "seed": seed, "amp": True, "sizes": [8, 64], "data/name": "digits"})
            for step in range(5):
                mlflow.log_metrics({"loss": 1 / (1 + step), "val/acc": 0.9 - lr + noise.gauss(0, 0.002)}, step=step)

mlflow.set_experiment("odd")
with mlflow.start_run(run_name="outer", description="A note"):
    mlflow.set_tag("team", "größer")
    mlflow.log_param("text", "two\nlines ")
    for step, value in [(5, 0.5), (9, 0.9), (2, 0.2)]:
        mlflow.log_metric("out of order", value, step=step)
    for at, value in enumerate([3, 1, 2]):
        mlflow.log_metric("no step", value, timestamp=1_700_000_000_000 + at)
    for name in ("nan", "inf", "-inf"):
        mlflow.log_metric(f"is {name}", float(name))
    Path("note.txt").write_text("kept")
    mlflow.log_artifact("note.txt", "deep/down")
    with mlflow.start_run(run_name="inner", nested=True):
        mlflow.log_metric("loss", 1)
for status in ("FAILED", "KILLED"):
    mlflow.start_run(run_name=status)
    mlflow.end_run(status)
client.create_run(client.get_experiment_by_name("odd").experiment_id, run_name="RUNNING")
with mlflow.start_run(run_name="deleted") as doomed:
    pass
client.delete_run(doomed.info.run_id)
gone = client.create_experiment("deleted experiment")
client.create_run(gone)
client.delete_experiment(gone)


def describe(experiment, run):
    histories = {key: client.get_metric_history(run.info.run_id, key) for key in run.data.metrics}
    return {
        "id": run.info.run_id,
        "experiment": experiment.name,
        "status": run.info.status,
        "start": run.info.start_time,
        "params": run.data.params,
        "tags": run.data.tags,
        "metrics": {key: repr(value) for key, value in run.data.metrics.items()},
        "histories": {key: [[p.step, repr(p.value), p.timestamp] for p in points] for key, points in histories.items()},
    }


print(json.dumps([describe(e, run) for e in client.search_experiments() for run in client.search_runs([e.experiment_id])]))
