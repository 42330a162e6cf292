"""Prints what Inspect reads from each log in a folder."""

import json
import sys

from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.scorer import value_to_float


def describe(log):
    usage = log.stats.model_usage["mockllm/model"]
    return {
        "id": log.eval.eval_id,
        "prompt": log.eval.task_args["prompt"],
        "accuracy": log.results.scores[0].metrics["accuracy"].value,
        "tokens": {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens},
        "tool_calls": sum(event.event == "tool" for sample in log.samples for event in sample.events),
        "question": log.samples[0].input,
        "samples": [
            {
                "id": sample.id,
                "repeat": sample.epoch,
                "meta": sample.metadata,
                "scores": {name: value_to_float()(score.value) for name, score in (sample.scores or {}).items()},
                **({"error": sample.error.message} if sample.error else {}),
            }
            for sample in log.samples
        ],
    }


print(json.dumps([describe(read_eval_log(info)) for info in list_eval_logs(sys.argv[1])]))
