// What a server spends on open tabs, on clients that have gone, and on a Slurm controller that is slow.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { chunkPaths } from "../../../src/runs/events/chunks";
import { Home } from "../../../src/runs/home";
import { findProgram } from "../../programs";
import { type Bench, cpuMs, type Server, slowestPing, timed } from "../bench";
import { recordOf, writeRun } from "../many-runs";

const ARTIFACTS = 50_000;
const WATCHED_MS = 10_000;

/** A run that has saved an image at each step, and goes on logging five values a second. Gives its id. */
function startLiveRun(bench: Bench): string {
  const { metrics, summary, finished_at, duration_s, exit_code, ...rest } = recordOf(0);
  const [home, record] = [new Home(bench.home), { ...rest, phase: "running" as const }];
  const paths = Array.from({ length: ARTIFACTS }, (_, step) => `artifacts/sample_step_${step}.png`);
  writeRun(
    home,
    record,
    paths.map((path) => JSON.stringify({ type: "artifact", name: "sample", path })),
  );
  const runDir = home.runDir({ id: record.run, condition: record.condition });
  mkdirSync(`${runDir}/artifacts`);
  for (const path of paths) writeFileSync(`${runDir}/${path}`, "");
  const tail = chunkPaths(runDir).at(-1) as string;
  let seq = ARTIFACTS;
  const timer = setInterval(() => {
    const event = { type: "metric", name: "loss", value: Math.random(), step: seq };
    appendFileSync(
      tail,
      `${JSON.stringify({ v: 0, ts: new Date().toISOString(), run: record.run, seq: seq++, event })}\n`,
    );
    // Its heartbeat.
    appendFileSync(`${runDir}/run.json`, " ");
  }, 200);
  bench.defer(() => clearInterval(timer));
  return record.run;
}

/** After `settlingMs`, in which the server compiles the code that it finds itself running. */
async function shareOfCore({ pid }: Server, settlingMs = 1000): Promise<number> {
  await Bun.sleep(settlingMs);
  const [start, cpu] = [performance.now(), cpuMs(pid)];
  await Bun.sleep(WATCHED_MS);
  return (100 * (cpuMs(pid) - cpu)) / (performance.now() - start);
}

async function openTabs(bench: Bench, server: Server, id: string): Promise<void> {
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  let requests = 0;
  page.on("request", () => requests++);
  for (const [name, path] of Object.entries({ overview: `/runs/${id}`, artifacts: `/runs/${id}/artifacts` })) {
    await page.goto(server.url + path);
    requests = 0;
    const value = await shareOfCore(server, WATCHED_MS);
    if (requests < 3) throw new Error(`${path} does not keep itself current`);
    bench.row({
      work: `An open tab on a live run with 50,000 artifacts: ${name}`,
      value,
      unit: "% of a core",
      target: 3,
    });
  }
}

async function goneClients(bench: Bench, server: Server, id: string): Promise<void> {
  const leaving = new AbortController();
  const { signal } = leaving;
  const waits = Array.from({ length: 200 }, () => fetch(`${server.url}/api/v1/wait?id=${id}`, { signal }));
  const beside: [string, number] = ["while they wait", await shareOfCore(server)];
  leaving.abort();
  await Promise.allSettled(waits);
  bench.row({
    work: "200 waits whose clients have gone",
    value: await shareOfCore(server),
    unit: "% of a core",
    beside,
  });
}

async function slowQueue(bench: Bench): Promise<void> {
  bench.write({ "bin/sbatch.sh": "#!/bin/sh\ncat >/dev/null; echo 1\n", "bin/squeue.sh": "#!/bin/sh\nsleep 4\n" });
  bench.write({ "bin/scontrol.sh": "#!/bin/sh\n", "bin/scancel.sh": "#!/bin/sh\n" });
  for (const name of ["sbatch", "squeue", "scontrol", "scancel"]) bench.exec(["ln", "-s", `${name}.sh`, `bin/${name}`]);
  bench.env.PATH = `${bench.project}/bin:${bench.env.PATH}`;
  bench.experiment("queued", "true");
  const batch = bench.cli("run", "queued", "--on", "slurm").stdout.toString().trim();
  const server = await bench.serve();
  const asking = timed(1, () => server.get(`/api/v1/batches/${batch}`));
  const [ping, table] = await Promise.all([slowestPing(server, asking), timed(1, () => server.get("/runs"))]);
  const beside: [string, number] = ["a request that needs its answer", await asking];
  bench.row({ work: "The slowest ping while squeue takes 4 s", value: ping, unit: "ms", target: 50, beside });
  bench.row({ work: "The table meanwhile", value: table, unit: "ms", beside });
}

export async function measure(bench: Bench): Promise<void> {
  const id = startLiveRun(bench);
  const server = await bench.serve();
  await openTabs(bench, server, id);
  await goneClients(bench, server, id);
  await server.stop();
  await slowQueue(bench);
}
