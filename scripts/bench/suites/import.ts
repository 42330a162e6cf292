// Importing, beside the time that each tool's own reader takes only to read the same store.
import { Database } from "bun:sqlite";
import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "../../../src/runs/run/record";
import { boardRecord, mlflowId, mlflowRun, START } from "../../../test/support/foreign-logs";
import { MLFLOW, pythonWith, TENSORBOARD } from "../../python";
import type { Bench } from "../bench";
import { loadMlflow, QUIET } from "../mlflow";

const [RUNS, POINTS, SCALARS, TAGS] = [10_000, 100, 1_000_000, 10];
const MOST_SECONDS = 30;
const TIMES_AS_FAST = 10;

const paramsOf = (run: number): Record<string, number> => ({ lr: 1 / (1 + (run % 200)), width: 64, seed: run });
const curve = (run: number): number[] => Array.from({ length: POINTS }, (_, step) => 1 / (1 + step + run / RUNS));

function ours(bench: Bench, path: string, runs: number, points: number): { seconds: number; megabytes: number } {
  const start = performance.now();
  const { stdout, resourceUsage } = bench.cli("import", path, "--json");
  const seconds = (performance.now() - start) / 1000;
  const counts = [...new Bun.Glob("runs/*/*/run.json").scanSync({ cwd: bench.home, absolute: true })].flatMap((file) =>
    Object.values((JSON.parse(readFileSync(file, "utf8")) as RunRecord).metrics ?? {}).map(({ count }) => count),
  );
  if (JSON.parse(stdout.toString()).imported !== runs || counts.reduce((a, b) => a + b, 0) !== points)
    throw new Error(`points of ${path} were lost`);
  rmSync(bench.home, { recursive: true });
  return { seconds, megabytes: resourceUsage.maxRSS / 1e6 };
}

function theirs(bench: Bench, tool: "mlflow" | "tensorboard", store: string, points: number): number {
  const python = pythonWith(tool === "mlflow" ? MLFLOW : TENSORBOARD);
  const { stdout } = bench.exec([python, join(import.meta.dir, "..", "import-peers.py"), tool, store], QUIET);
  const [seconds, found] = JSON.parse(stdout.toString());
  if (found !== points) throw new Error(`${tool} read ${found} of ${points} points`);
  return seconds;
}

function mlflowRow(bench: Bench, kind: string, address: string): void {
  const { seconds: value } = ours(bench, address, RUNS, RUNS * POINTS);
  const peer = theirs(bench, "mlflow", address, RUNS * POINTS);
  const work = `Import 10,000 MLflow runs of 100 points from ${kind}`;
  bench.row({ work, value, unit: "s", target: Math.min(MOST_SECONDS, peer), beside: ["its client reads them", peer] });
}

function fillDatabase(bench: Bench): string {
  const started_at = new Date(START).toISOString();
  const records = Array.from({ length: RUNS }, (_, run) => ({
    ...{ run: mlflowId(run), started_at, params: paramsOf(run) },
    metrics: { loss: { last: 1, min: 1, max: 1, count: 1 } },
  }));
  loadMlflow(bench, records as unknown as RunRecord[]);
  using db = new Database(join(bench.root, "mlflow.db"));
  const sql = `INSERT INTO metrics (key, value, timestamp, step, is_nan, run_uuid)
    SELECT 'loss', value, ? + key, key, 0, ? FROM json_each(?) WHERE key > 0`;
  db.transaction(() => {
    for (let run = 0; run < RUNS; run++) db.run(sql, [START, mlflowId(run), JSON.stringify(curve(run))]);
  })();
  return `sqlite:///${db.filename}`;
}

function fillBoard(bench: Bench, scalars: number): string {
  const folder = join(bench.project, `board-${scalars}`);
  mkdirSync(folder);
  for (let from = 0; from < scalars; from += 1000) {
    const records = Array.from({ length: 1000 }, (_, at) =>
      boardRecord(`train/loss_${at % TAGS}`, Math.random(), Math.floor((from + at) / TAGS)),
    );
    appendFileSync(join(folder, "events.out.tfevents.1.host"), Buffer.concat(records));
  }
  return folder;
}

export async function measure(bench: Bench): Promise<void> {
  const board = fillBoard(bench, SCALARS);
  const { seconds, megabytes } = ours(bench, board, 1, SCALARS);
  const peer = theirs(bench, "tensorboard", board, SCALARS);
  const row = { work: "Import a million TensorBoard scalars", value: seconds, unit: "s" };
  bench.row({ ...row, target: peer / TIMES_AS_FAST, beside: ["its Python reader", peer] });
  const more = ours(bench, fillBoard(bench, 4 * SCALARS), 1, 4 * SCALARS);
  bench.row({ work: "Memory for four million", value: more.megabytes, unit: "MB", beside: ["for one", megabytes] });

  for (let run = 0; run < RUNS; run++) {
    bench.write(mlflowRun(run, paramsOf(run), { loss: curve(run) }));
    mkdirSync(join(bench.project, "mlruns/1", mlflowId(run), "artifacts"));
  }
  mlflowRow(bench, "a folder", `file://${bench.project}/mlruns`);
  mlflowRow(bench, "SQLite", fillDatabase(bench));
}
