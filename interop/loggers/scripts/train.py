"""Logs a falling loss with the named library, as any script would, until there is a file `enough`. Prints its steps."""

import itertools
import os
import sys
import time

library, scale = sys.argv[1], float(sys.argv[2])
if library == "wandb":
    import wandb

    wandb.init(project="digits", config={"scale": scale}, dir=os.environ.get("SAVE_DIR"))

    def log(value, step):
        wandb.log({"loss": value}, step=step)

else:
    if library == "torch":
        from torch.utils.tensorboard import SummaryWriter
    else:
        from tensorboardX import SummaryWriter
    writer = SummaryWriter(comment=f"-{os.urandom(4).hex()}")

    def log(value, step):
        writer.add_scalar("loss", value, step)


for step in itertools.count():
    log(scale / (1 + step), step)
    print(f"step={step} loss={scale / (1 + step):.2f}")
    if os.path.exists("enough"):
        break
    time.sleep(0.02)
if library != "wandb":
    writer.close()
print(step + 1)
