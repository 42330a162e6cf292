"""Logs faster than its calls are answered, so the client's threads send them in any order."""

import mlflow

with mlflow.start_run():
    for step in range(30):
        mlflow.log_metrics({"done": step}, step=step, synchronous=False)
