"""Writes W&B runs under wandb/. It prints a summary as the client gives it. Run it with WANDB_MODE=offline."""

import json

import numpy as np
import wandb

with wandb.init(project="digits", name="rich", id="rich", tags=["first", "small"], notes="A note", config={"lr": 0.1, "seed": 7, "net": {"depth": 2}}) as run:
    run.config.update({"late": [1, 2]})
    run.define_metric("val/acc", summary="max")
    for step in range(600):
        run.log({"loss": 1 / (1 + step), "nested": {"a": step}}, commit=False)
        run.log({"val/acc": 0.9 - abs(step - 300) / 1000, "flag": step > 5})
    run.log({"odd": float("nan"), "word": "text", "big": 2**60}, step=1000)
    run.log({"picture": wandb.Image(np.zeros((4, 4, 3), dtype=np.uint8)), "spread": wandb.Histogram([1, 2, 3])})
    run.log({"table": wandb.Table(columns=["a"], data=[[1]]), "long": "x" * 70_000})
    run.summary["test_acc"] = 0.75
    run.summary["loss"] = 0.5
    print("printed by the script")
    summary = {name: run.summary[name] for name in ("loss", "test_acc", "flag", "word")}

run = wandb.init(project="digits", name="broken", id="broken", config={"lr": 0.2})
run.log({"loss": 3})
run.finish(exit_code=1)
print(json.dumps(summary))
