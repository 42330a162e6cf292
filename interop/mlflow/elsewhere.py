"""Logs to a folder of its own."""

import os

import mlflow

os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
mlflow.set_tracking_uri("file:mlruns")
mlflow.log_metric("loss", 1)
