// Recording events, starting runs, and reading a long run's end.
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { join } from "node:path";
import { executablePath } from "../../build";
import { type Bench, median, residentMb, timed } from "../bench";

const EVENTS = 1_000_000;

/** As Python's json.dumps prints them, with spaces. */
function metricLines(): string {
  const line = (step: number): string =>
    `{"type": "metric", "name": "loss", "value": ${1 / (step + 3)}, "step": ${step}}\n`;
  return Array.from({ length: EVENTS }, (_, step) => line(step)).join("");
}

/** What any recorder must do for a run: a folder, three synced records and a process. */
function bareRun(dir: string): void {
  mkdirSync(join(dir, "workspace"), { recursive: true });
  for (const phase of ["provisioning", "running", "completed"]) {
    const fd = openSync(join(dir, "draft"), "w");
    writeSync(fd, JSON.stringify({ phase }));
    fsyncSync(fd);
    closeSync(fd);
    renameSync(join(dir, "draft"), join(dir, "run.json"));
  }
  Bun.spawnSync(["/bin/sh", "-c", ":"]);
}

/** The runner's peak memory, which the workload reads once it has printed everything. */
const REPORT_PEAK = "grep VmHWM /proc/$PPID/status >&2";

async function measureEvents(bench: Bench): Promise<void> {
  bench.write({ "lines.jsonl": metricLines() });
  const cat = 'cat "$TRIALBOOK_PROJECT_DIR/lines.jsonl"';
  bench.experiment(
    "flood",
    `for _ in $(seq "$TRIALBOOK_PARAM_MILLIONS"); do ${cat}; done\n${REPORT_PEAK}`,
    "params: {millions: 1}",
  );
  const pipe = await timed(3, () => bench.exec(["sh", "-c", "cat lines.jsonl | cat > copy.jsonl"]));
  // A run syncs its events, and would otherwise wait for the pipe's copies to reach the disk too.
  bench.exec(["sync"]);
  const ours = await timed(3, () => bench.cli("run", "flood"));
  bench.row({
    work: "Record a million metric events",
    value: ours,
    unit: "ms",
    target: 5 * pipe,
    beside: ["a plain pipe", pipe],
  });
  const { stderr } = bench.cli("run", "flood", "--set", "millions=10");
  const peak = (Number(/VmHWM:\s*(\d+)/.exec(stderr.toString())?.[1]) * 1024) / 1e6;
  bench.row({ work: "The runner's peak memory over ten million", value: peak, unit: "MB", target: 120 });
}

async function measureRuns(bench: Bench): Promise<void> {
  bench.exec([
    "sh",
    "-c",
    "git init -q . && git add . && git -c user.name=bench -c user.email=bench@localhost commit -qm bench",
  ]);
  bench.exec(["sync"]);
  const startUp = await timed(21, () => bench.exec([executablePath, "--version"]));
  const one = await timed(21, () => bench.cli("run", "trivial"));
  bench.row({
    work: "One trivial run, the whole command",
    value: one,
    unit: "ms",
    target: 60,
    beside: ["`--version`", startUp],
  });
  const floor = await timed(300, (turn) => bareRun(join(bench.root, "bare", String(turn))));
  const batch = await timed(3, () => bench.cli("run", "trivial", "--replicates", "301", "--seed", "1"));
  bench.row({
    work: "Each further run of a batch",
    value: (batch - one) / 300,
    unit: "ms",
    target: 6,
    beside: ["bare work", floor],
  });
}

async function firstPage(bench: Bench, command?: string[]): Promise<{ ms: number; mb: number }> {
  const samples: { ms: number; mb: number }[] = [];
  for (let turn = 0; turn < 9; turn++) {
    const start = performance.now();
    const server = await bench.serve(command);
    await server.get("/");
    samples.push({ ms: performance.now() - start, mb: residentMb(server.pid) });
    await server.stop();
  }
  return { ms: median(samples.map(({ ms }) => ms)), mb: median(samples.map(({ mb }) => mb)) };
}

export async function measure(bench: Bench): Promise<void> {
  const bareServer = [process.execPath, join(import.meta.dir, "..", "floor-server.ts")];
  bench.experiment("trivial", ":");
  bench.cli("run", "trivial");
  const [ours, bare] = [await firstPage(bench), await firstPage(bench, bareServer)];
  bench.row({
    work: "Server start to first page, on a small home",
    value: ours.ms,
    unit: "ms",
    target: 100,
    beside: ["bare Bun.serve", bare.ms],
  });
  bench.row({ work: "Its memory then", value: ours.mb, unit: "MB", target: 60, beside: ["bare Bun.serve", bare.mb] });

  await measureRuns(bench);
  // Last, since the gigabytes that it writes slow whatever follows.
  await measureEvents(bench);
  const [server, floor] = [await bench.serve(), await bench.serve(bareServer)];
  const { runs } = JSON.parse(await server.get("/api/v1/runs?limit=1")) as { runs: [{ id: string }] };
  const events = `/api/v1/runs/${runs[0].id}/events`;
  const beside: [string, number] = ["an empty request", await timed(101, () => floor.get("/"))];
  const tail = await timed(101, () => server.get(`${events}?tail=100`));
  bench.row({ work: "The last 100 of ten million events", value: tail, unit: "ms", target: 5, beside });
  const any = await timed(101, (turn) => server.get(`${events}/${turn * 98_765}`));
  bench.row({ work: "Any one of ten million events", value: any, unit: "ms", target: 5, beside });
}
