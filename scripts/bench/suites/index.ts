// Finding runs among 10,000 and among 100,000, beside MLflow on the same runs. BENCH_RUNS=1000,5000 sets other sizes.
import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { indexPath } from "../../../src/query/index/database";
import type { RunList } from "../../../src/query/run/run";
import { allRuns } from "../../../src/runs/find";
import { Home } from "../../../src/runs/home";
import { type Bench, cpuMs, median, residentMb, type Server, timed } from "../bench";
import { writeRuns } from "../many-runs";
import { loadMlflow, type MlflowServer, serveMlflow } from "../mlflow";

const SIZES = (process.env.BENCH_RUNS ?? "10000,100000").split(",").map(Number);
/** Longer than the longest rest between two sweeps. */
const IDLE_MS = 65_000;

/** Each filter means the same in both languages. MLflow keeps params as text, so none compares a param's size. */
const PAGES = [
  { work: "filtered, sorted page", where: "params.optimizer = 'adam' and metrics.loss < 0.2", by: "metrics.accuracy" },
  { work: "page sorted from nearly every run", where: "metrics.loss < 0.95", by: "metrics.accuracy" },
  { work: "newest page", where: "", by: "" },
];

async function list(server: Server, query: Record<string, string> = {}): Promise<RunList> {
  return JSON.parse(await server.get(`/api/v1/runs?${new URLSearchParams(query)}`));
}

async function untilTotal(server: Server, total: number, everyMs: number): Promise<void> {
  const deadline = performance.now() + 600_000;
  while ((await list(server, { limit: "0" })).total !== total) {
    if (performance.now() > deadline) throw new Error(`the server never listed ${total} runs`);
    await Bun.sleep(everyMs);
  }
}

async function firstIndex(bench: Bench, home: Home, size: number, label: string): Promise<Server> {
  rmSync(dirname(indexPath(home, bench.env)), { recursive: true, force: true });
  // Otherwise the files that were just written are still going to the disk.
  bench.exec(["sync"]);
  const floor = await timed(1, () => {
    for (const run of allRuns(home)) JSON.parse(readFileSync(`${home.runDir(run)}/run.json`, "utf8"));
  });
  const start = performance.now();
  const server = await bench.serve();
  const indexed = untilTotal(server, size, 10).then(() => performance.now() - start);
  const pages: number[] = [];
  do pages.push(await timed(1, () => server.get("/")));
  while (!(await Promise.race([indexed, Bun.sleep(500)])));
  const beside: [string, number] = ["reading every run.json", floor / 1000];
  bench.row({ work: `${label}: first index`, value: (await indexed) / 1000, unit: "s", target: 15, beside });
  bench.row({ work: `${label}: the table's page meanwhile`, value: median(pages), unit: "ms" });
  return server;
}

async function pages(bench: Bench, server: Server, mlflow: MlflowServer, label: string): Promise<void> {
  for (const { work, where, by } of PAGES) {
    const query = { where, sort: by && `-${by}` };
    const search = (): Promise<string[]> => mlflow.search(where, by ? [`${by} DESC`] : []);
    const ids = (await list(server, query)).runs.map(({ id }) => id);
    if (ids.join() !== (await search()).join()) throw new Error(`MLflow gives other runs for the ${work}`);
    const value = await timed(15, () => list(server, query));
    bench.row({ work: `${label}: ${work}`, value, unit: "ms", target: 60, beside: ["MLflow", await timed(3, search)] });
    if (work !== PAGES[0]?.work) continue;
    const html = await timed(15, () => server.get(`/runs?${new URLSearchParams(query)}`));
    bench.row({ work: `${label}: the same as HTML`, value: html, unit: "ms", target: 60 });
  }
}

/** Leaves the home with the runs that it had. */
async function arrivals(bench: Bench, home: Home, server: Server, size: number, label: string): Promise<void> {
  const ours = await timed(1, () => {
    bench.cli("run", "trivial", "--quiet");
    return untilTotal(server, size + 1, 5);
  });
  bench.row({ work: `${label}: from "run" until it is listed`, value: ours, unit: "ms", target: 2000 });
  bench.cli("rm", "--yes", (await list(server)).runs[0]?.id ?? "");

  const [start, cpu] = [performance.now(), cpuMs(server.pid)];
  const copies = [...writeRuns(home, size, size + 1)];
  const copied = await timed(1, () => untilTotal(server, size + 1, 1000));
  await Bun.sleep(Math.max(0, IDLE_MS - copied));
  const share = (100 * (cpuMs(server.pid) - cpu)) / (performance.now() - start);
  bench.row({ work: `${label}: until a copied run is listed`, value: copied / 1000, unit: "s", target: 120 });
  bench.row({ work: `${label}: idle server`, value: share, unit: "% of a core", target: 3 });
  bench.cli("rm", "--yes", ...copies.map(({ run }) => run));
}

export async function measure(bench: Bench): Promise<void> {
  const home = new Home(bench.home);
  bench.experiment("trivial", "true");
  for (const [at, size] of SIZES.entries()) {
    const label = `${size.toLocaleString("en-US")} runs`;
    loadMlflow(bench, writeRuns(home, SIZES[at - 1] ?? 0, size));
    const server = await firstIndex(bench, home, size, label);
    const mlflow = await serveMlflow(bench);
    await pages(bench, server, mlflow, label);
    const peerMb = mlflow.residentMb();
    await mlflow[Symbol.asyncDispose]();
    await arrivals(bench, home, server, size, label);
    const memory = residentMb(server.pid);
    bench.row({ work: `${label}: its memory`, value: memory, unit: "MB", target: 250, beside: ["MLflow", peerMb] });
    await server.stop();

    const start = performance.now();
    const again = await bench.serve();
    await again.get("/");
    const restart = performance.now() - start;
    await again.stop();
    const beside: [string, number] = ["MLflow", mlflow.startMs];
    bench.row({ work: `${label}: a later start, to its first page`, value: restart, unit: "ms", beside });
    const command = await timed(3, () => bench.cli("runs", "--where", "metrics.loss < 0.2"));
    bench.row({ work: `${label}: "runs --where", which checks every run's files`, value: command, unit: "ms" });
    const csv = await timed(1, () => bench.cli("runs", "--csv"));
    bench.row({ work: `${label}: "runs --csv"`, value: csv / 1000, unit: "s" });
  }
}
