"""Writes TensorBoard folders under runs/ with tensorboardX and with TensorBoard's own writer."""

import random

import numpy as np
from tensorboard.summary import Writer
from tensorboardX import SummaryWriter

for lr in (0.1, 0.01):
    for seed in (1, 2, 3):
        noise = random.Random(f"{lr} {seed}")
        with SummaryWriter(f"runs/sweep/lr{lr}-{seed}") as writer:
            for step in range(20):
                writer.add_scalar("val/loss", 1 / (1 + step) + lr + noise.gauss(0, 0.002), step)
            writer.add_hparams({"lr": lr, "seed": seed, "optimizer": "sgd", "amp": True}, {"final": lr})

with SummaryWriter("runs/rich") as writer:
    for step, value in enumerate([0.1, 1e-30, -3.5e20, float("nan"), float("inf"), 16777217]):
        writer.add_scalar("odd", value, step)
    writer.add_scalar("far", 1, 2**40)
    writer.add_text("notes", "größer *and* bold", 3)
    writer.add_image("samples/first", np.zeros((3, 4, 4), dtype=np.uint8), 5)
    writer.add_histogram("weights", np.arange(10), 1)

# It died after step 9, and went on from a checkpoint of step 4.
with SummaryWriter("runs/restarted", filename_suffix=".a", purge_step=0) as writer:
    for step in range(10):
        writer.add_scalar("loss", 100 + step, step)
with SummaryWriter("runs/restarted", filename_suffix=".b", purge_step=5) as writer:
    for step in range(5, 8):
        writer.add_scalar("loss", step, step)

writer = Writer("runs/tensors")
for step in range(5):
    writer.add_scalar("loss", 0.3 * step, step)
writer.close()
