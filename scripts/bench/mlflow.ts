// MLflow as the peer: its SQLite store behind its own server, with one worker and no background jobs.
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { lastValues } from "../../src/runs/events/tally";
import type { RunRecord } from "../../src/runs/run/record";
import { listFolder } from "../../src/system/files";
import { processStatus } from "../../src/system/ownership/liveness";
import { MLFLOW, pythonWith } from "../python";
import { type Bench, residentMb } from "./bench";

export const QUIET = {
  MLFLOW_DISABLE_TELEMETRY: "true",
  DO_NOT_TRACK: "true",
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false",
};
const START_TIMEOUT_MS = 180_000;

export interface MlflowServer extends AsyncDisposable {
  url: string;
  /** From its start to its first answer. */
  startMs: number;
  /** The ids of the first 50 matching runs. */
  search(filter: string, order: string[]): Promise<string[]>;
  /** Of all its processes together. */
  residentMb(): number;
}

const storePath = (bench: Bench): string => join(bench.root, "mlflow.db");

/** Adds the same runs to MLflow's store, under the same ids. */
export function loadMlflow(bench: Bench, records: Iterable<RunRecord>): void {
  const lines = Array.from(records, ({ run, started_at, params, metrics = {} }) =>
    JSON.stringify([run, Date.parse(started_at), params, lastValues(metrics)]),
  );
  const command = [pythonWith(MLFLOW), join(import.meta.dir, "mlflow-load.py"), storePath(bench)];
  const stdin = Buffer.from(lines.join("\n"));
  const { success, stderr } = Bun.spawnSync(command, { cwd: bench.root, env: { ...bench.env, ...QUIET }, stdin });
  if (!success) throw new Error(`cannot fill MLflow's store:\n${stderr}`);
}

/** Adds a run with one long metric, `loss`, whose steps count from 0. */
export function loadMlflowHistory(bench: Bench, run: string, values: number[]): void {
  loadMlflow(bench, [{ run, started_at: new Date().toISOString(), params: {} } as RunRecord]);
  using db = new Database(storePath(bench));
  const sql = `INSERT INTO metrics (key, value, timestamp, step, is_nan, run_uuid)
    SELECT 'loss', value, key, key, 0, ? FROM json_each(?)`;
  db.run(sql, [run, JSON.stringify(values)]);
}

function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

export async function serveMlflow(bench: Bench): Promise<MlflowServer> {
  const [python, port, start] = [pythonWith(MLFLOW), freePort(), performance.now()];
  const flags = ["--backend-store-uri", `sqlite:///${storePath(bench)}`, "--workers", "1", "--host", "127.0.0.1"];
  const child = Bun.spawn([python, "-m", "mlflow", "server", ...flags, "--port", String(port)], {
    cwd: bench.root,
    env: { ...bench.env, ...QUIET },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  });
  const stop = async (): Promise<void> => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await child.exited;
  };
  bench.defer(stop);
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || performance.now() - start > START_TIMEOUT_MS)
      throw new Error("MLflow did not start");
    await Bun.sleep(20);
  }
  return {
    url,
    startMs: performance.now() - start,
    async search(filter, order_by) {
      const response = await fetch(`${url}/api/2.0/mlflow/runs/search`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ experiment_ids: ["0"], filter, order_by, max_results: 50 }),
      });
      if (!response.ok) throw new Error(`MLflow gave ${response.status}: ${await response.text()}`);
      const { runs } = (await response.json()) as { runs: { info: { run_id: string } }[] };
      return runs.map(({ info }) => info.run_id);
    },
    residentMb: () =>
      listFolder("/proc")
        .map(Number)
        .filter((pid) => pid > 0 && processStatus(pid)?.group === child.pid)
        .reduce((sum, pid) => sum + residentMb(pid), 0),
    [Symbol.asyncDispose]: stop,
  };
}
