// Finding runs among 10,000 and among 100,000, beside MLflow on the same runs. BENCH_RUNS=1000,5000 sets other sizes.
import { statSync } from "node:fs";
import { allRuns } from "../../../src/runs/find";
import { Home } from "../../../src/runs/home";
import { type Bench, cpuMs, residentMb, type Server, timed } from "../bench";
import { firstIndex, list, PAGES, pageQuery, untilTotal } from "../large-home";
import { writeRuns } from "../many-runs";
import { loadMlflow, type MlflowServer, serveMlflow } from "../mlflow";

const SIZES = (process.env.BENCH_RUNS ?? "10000,100000").split(",").map(Number);
/** Longer than the longest rest between two sweeps. */
const IDLE_MS = 65_000;

async function pages(bench: Bench, server: Server, mlflow: MlflowServer, label: string): Promise<void> {
  for (const page of PAGES) {
    const { work, where, by } = page;
    const search = (): Promise<string[]> => mlflow.search(where, by ? [`${by} DESC`] : []);
    const first = await timed(1, () => list(server, pageQuery(page)));
    const ids = (await list(server, pageQuery(page))).runs.map(({ id }) => id);
    if (ids.join() !== (await search()).join()) throw new Error(`MLflow gives other runs for the ${work}`);
    const value = await timed(15, (turn) => list(server, pageQuery(page, turn)));
    bench.row({ work: `${label}: ${work}`, value, unit: "ms", target: 20, beside: ["MLflow", await timed(3, search)] });
    if (page !== PAGES[0]) continue;
    bench.row({ work: `${label}: the same, the first time that its names are used`, value: first, unit: "ms" });
    const html = await timed(15, (turn) => server.get(`/runs?${new URLSearchParams(pageQuery(page, turn))}`));
    bench.row({ work: `${label}: the same as HTML`, value: html, unit: "ms", target: 20 });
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
    const paths = allRuns(home).map((run) => `${home.runDir(run)}/run.json`);
    const floor = await timed(3, () => paths.map((path) => statSync(path).size));
    const work = `${label}: "runs --where", which checks every run's files`;
    bench.row({ work, value: command, unit: "ms", target: 300, beside: ["one stat of each run.json", floor] });
    const csv = await timed(1, () => bench.cli("runs", "--csv"));
    bench.row({ work: `${label}: "runs --csv"`, value: csv / 1000, unit: "s" });
  }
}
