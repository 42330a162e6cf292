// Recording from Python: printing to us, beside MLflow's and Trackio's clients writing to their local stores.
import { join } from "node:path";
import { MLFLOW, pythonWith } from "../../python";
import { type Bench, timed } from "../bench";

const PEERS = { MLflow: MLFLOW, Trackio: "trackio==0.47.0" };
const OFFLINE = {
  MLFLOW_DISABLE_TELEMETRY: "true",
  DO_NOT_TRACK: "true",
  HF_HUB_OFFLINE: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
};
const EVENTS = 50_000;
const RUNS = 20;

const PRINT = `import json, sys
for step in range(json.load(sys.stdin)["events"]):
    print(json.dumps({"type": "metric", "name": "loss", "value": 1 / (step + 3), "step": step}))`;

export async function measure(bench: Bench): Promise<void> {
  bench.write({ "experiments/python/log.py": PRINT });
  bench.experiment("python", `exec "${pythonWith(MLFLOW)}" log.py`, "params: {events: 1}");
  const one = await timed(5, () => bench.cli("run", "python"));
  const many = await timed(3, () => bench.cli("run", "python", "--set", `events=${EVENTS}`));
  const batch = await timed(3, () => bench.cli("run", "python", "--replicates", String(RUNS + 1)));

  for (const [name, requirement] of Object.entries(PEERS)) {
    const command = [pythonWith(requirement), join(import.meta.dir, "..", "log-to-peer.py"), name.toLowerCase()];
    const log = (runs: number, events: number): number => {
      const { stdout } = bench.exec([...command, String(runs), String(events)], OFFLINE);
      return 1000 * Number(stdout.toString().trim().split("\n").at(-1));
    };
    // The first makes the store.
    log(1, 1);
    const rows: [string, number, number][] = [
      ["A Python script that logs one value, the whole command", one, await timed(3, () => log(1, 1))],
      [`${EVENTS.toLocaleString("en-US")} values from Python; the peer's import is not counted`, many, log(1, EVENTS)],
      ["Each further run; ours starts a new Python, the peer's does not", (batch - one) / RUNS, log(RUNS, 1) / RUNS],
    ];
    for (const [work, value, theirs] of rows) bench.row({ work, value, unit: "ms", beside: [name, theirs] });
  }
}
