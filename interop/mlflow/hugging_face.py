"""Calls Hugging Face's callback as its Trainer does for train() and then evaluate(). The Trainer itself needs PyTorch."""

import os
from types import SimpleNamespace

import mlflow
from transformers import TrainerState
from transformers.integrations import MLflowCallback

args = SimpleNamespace(run_name="out", to_dict=lambda: {"learning_rate": 5e-05})
state, callback = TrainerState(global_step=10), MLflowCallback()
callback.on_train_begin(args, state, None, model=None)
callback.on_log(args, state, None, {"eval_accuracy": 0.3})
state.global_step = 20
callback.on_train_end(args, state, None)
callback.on_log(args, state, None, {"eval_accuracy": 0.91})
if "NO_FLUSH" not in os.environ:
    mlflow.flush_async_logging()
