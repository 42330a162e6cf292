"""Adds runs, read from stdin as JSON lines, to an MLflow SQLite store.

MLflow makes the schema. The rows go in by SQL, since its logging API would take most of an hour for 100,000 runs.
"""

import json
import sqlite3
import sys

from mlflow import MlflowClient

path = sys.argv[1]
MlflowClient(f"sqlite:///{path}").search_experiments()
db = sqlite3.connect(path)
db.execute("PRAGMA synchronous = OFF")
db.execute("PRAGMA cache_size = -400000")
with db:
    for line in sys.stdin:
        run_id, started, params, metrics = json.loads(line)
        db.execute(
            "INSERT INTO runs (run_uuid, name, source_type, user_id, status, start_time, end_time, lifecycle_stage,"
            " artifact_uri, experiment_id) VALUES (?, ?, 'LOCAL', 'bench', 'FINISHED', ?, ?, 'active', '', 0)",
            (run_id, run_id, started, started + 50_000),
        )
        db.executemany(
            "INSERT INTO params (key, value, run_uuid) VALUES (?, ?, ?)",
            [(name, str(value), run_id) for name, value in params.items()],
        )
        for table in ("metrics", "latest_metrics"):
            db.executemany(
                f"INSERT INTO {table} (key, value, timestamp, step, is_nan, run_uuid) VALUES (?, ?, ?, 0, 0, ?)",
                [(name, value, started, run_id) for name, value in metrics.items()],
            )
db.execute("ANALYZE")
db.close()
