"""Logs metrics with MLflow's client, and prints the microseconds that a point took: one by one, and in batches."""

import json
import statistics
import sys
import time

from mlflow import MlflowClient
from mlflow.entities import Metric

singles, batches, size = map(int, sys.argv[1:4])
client = MlflowClient()
run_id = sys.argv[4] if len(sys.argv) > 4 else client.create_run("0").info.run_id


def microseconds(call, *arguments):
    start = time.perf_counter()
    call(run_id, *arguments)
    return (time.perf_counter() - start) * 1e6


def batch(number):
    now = int(time.time() * 1000)
    return [Metric("batched", 1 / (1 + step), now, step) for step in range(number * size, (number + 1) * size)]


single = statistics.median(microseconds(client.log_metric, "single", 0.5, None, step) for step in range(singles))
batched = statistics.median(microseconds(client.log_batch, batch(number)) for number in range(batches)) / size
print(json.dumps([single, batched]))
