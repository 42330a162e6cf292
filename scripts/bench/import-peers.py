"""Reads a store with its own tool, and prints the seconds that it took and the points that it found."""

import json
import sys
import time

tool, path = sys.argv[1:3]
if tool == "mlflow":
    from mlflow import MlflowClient

    start = time.perf_counter()
    client, points = MlflowClient(path), 0
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    for run in client.search_runs(experiments, max_results=50_000):
        points += sum(len(client.get_metric_history(run.info.run_id, name)) for name in run.data.metrics)
else:
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    start = time.perf_counter()
    reader = EventAccumulator(path, size_guidance={"scalars": 0}).Reload()
    points = sum(len(reader.Scalars(tag)) for tag in reader.Tags()["scalars"])
print(json.dumps([time.perf_counter() - start, points]))
