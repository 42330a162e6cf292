// MLflow's own client, logging to the runner, to MLflow's server, and to a server that does nothing.
import { join } from "node:path";
import { executablePath } from "../../build";
import { MLFLOW, pythonWith } from "../../python";
import type { Bench } from "../bench";
import { QUIET, serveMlflow } from "../mlflow";

const [SINGLES, BATCHES, BATCH_SIZE] = [500, 30, 1000];
const IDLE_SERVER = `console.log(Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("{}") }).url.href)`;
const TIMES_AS_FAST = 3;

export async function measure(bench: Bench): Promise<void> {
  const script = join(import.meta.dir, "..", "mlflow-log.py");
  const client = [pythonWith(MLFLOW), script, ...[SINGLES, BATCHES, BATCH_SIZE].map(String)];
  const log = (command: string[], env = {}): number[] =>
    JSON.parse(bench.exec(command, { ...QUIET, ...env }).stdout.toString());

  const ours = log([executablePath, "exec", "--mlflow", "--", ...client]);
  const [{ id }] = JSON.parse(bench.cli("runs", "--json").stdout.toString()).runs;
  const { single, batched } = JSON.parse(bench.cli("show", id, "--json").stdout.toString()).metric_stats;
  if (single.count !== SINGLES || batched.count !== BATCHES * BATCH_SIZE) throw new Error("points were lost");

  const idle = await bench.serve([process.execPath, "--eval", IDLE_SERVER]);
  const floor = log([...client, "0".repeat(32)], { MLFLOW_TRACKING_URI: idle.url });
  await using mlflow = await serveMlflow(bench);
  const theirs = log(client, { MLFLOW_TRACKING_URI: mlflow.url });

  for (const [at, how] of ["one by one", "in batches of 1,000"].entries()) {
    const [value, peer, limit] = [ours[at], theirs[at], floor[at]] as [number, number, number];
    const row = { work: `A point from MLflow's client, ${how}`, value, unit: "µs" };
    bench.row({ ...row, target: peer / TIMES_AS_FAST, beside: ["to MLflow's server", peer] });
    bench.row({ ...row, work: "The same", beside: ["to a server that does nothing", limit] });
  }
}
