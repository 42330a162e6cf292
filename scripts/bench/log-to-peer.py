"""Logs with a peer's own client to its local store: PEER RUNS EVENTS. Prints the seconds that it took after the import."""

import sys
import time

peer, runs, events = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

if peer == "mlflow":
    from mlflow import MlflowClient
    from mlflow.entities import Metric

    client = MlflowClient("sqlite:///peer.db")

    def record():
        run = client.create_run("0").info.run_id
        for first in range(0, events, 1000):
            steps = range(first, min(events, first + 1000))
            client.log_batch(run, [Metric("loss", 1 / (step + 3), 0, step) for step in steps])
        client.set_terminated(run)

else:
    import trackio

    def record():
        trackio.init(project="bench")
        for step in range(events):
            trackio.log({"loss": 1 / (step + 3)}, step=step)
        trackio.finish()


start = time.perf_counter()
for _ in range(runs):
    record()
print(time.perf_counter() - start)
