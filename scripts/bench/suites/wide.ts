// 600 runs of 2,000 metrics, each logged at two steps.
import type { RunList } from "../../../src/query/run/run";
import { Home } from "../../../src/runs/home";
import { type Bench, residentMb, slowestPing, timed } from "../bench";
import { recordOf, writeRun } from "../many-runs";

const RUNS = 600;
const NAMES = ["accuracy", "loss", ...Array.from({ length: 1998 }, (_, at) => `layer_${at >> 2}/norm_${at & 3}`)];

export function writeWideRuns(home: Home): void {
  for (let number = 0; number < RUNS; number++) {
    const values = NAMES.map((name) => [name, Math.round(Math.random() * 1e6) / 1e6] as const);
    const events = [0, 1].flatMap((step) =>
      values.map(([name, last]) => `{"type":"metric","name":"${name}","value":${step ? last : 1},"step":${step}}`),
    );
    const metrics = Object.fromEntries(values.map(([name, last]) => [name, { last, min: last, max: 1, count: 2 }]));
    writeRun(home, { ...recordOf(number), metrics }, events);
  }
}

export async function measure(bench: Bench): Promise<void> {
  writeWideRuns(new Home(bench.home));
  const indexing = await timed(1, () => bench.cli("runs"));
  bench.row({ work: "Index 600 runs of 2,000 metrics", value: indexing / 1000, unit: "s" });
  const server = await bench.serve();
  const { runs }: RunList = JSON.parse(await server.get("/api/v1/runs?columns=id"));
  const lines = (turn: number): string => `/charts/lines?name=${NAMES[turn]}&keys=${runs.map(({ id }) => id)}`;
  const pages: [work: string, address: (turn: number) => string][] = [
    ["The table", (turn) => `/runs?sort=metrics.${NAMES[turn]}`],
    ["The table, grouped by condition", (turn) => `/runs?group=condition&sort=metrics.${NAMES[turn]}`],
    ["Compare", (turn) => `/compare?experiment=sweep&metric=${NAMES[turn]}`],
    ["A chart of the table's 50 runs", lines],
    ["The comparison's curves", () => "/compare/curves?experiment=sweep"],
  ];
  for (const [work, address] of pages) {
    const first = await timed(1, () => server.get(address(0)));
    const value = await timed(7, (turn) => server.get(address(turn + 1)));
    bench.row({ work, value, unit: "ms", target: 200, beside: ["its first time", first] });
  }

  const start = performance.now();
  const { body } = await fetch(`${server.url}/api/v1/runs?format=csv`);
  const arrivals: number[] = [];
  let rows = 0;
  const whole = (body as ReadableStream<Uint8Array<ArrayBuffer>>).pipeTo(
    new WritableStream({
      write(piece) {
        const bytes = Buffer.from(piece.buffer, piece.byteOffset, piece.length);
        for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) rows++;
        if (rows > 1) arrivals.push(performance.now() - start);
      },
    }),
  );
  const ping = await slowestPing(server, whole);
  if (rows !== RUNS + 1) throw new Error(`the CSV has ${rows} rows`);
  const beside: [string, number] = ["to its last", arrivals.at(-1) as number];
  bench.row({ work: "The CSV, to its first run", value: arrivals[0] as number, unit: "ms", target: 200, beside });
  bench.row({ work: "The slowest ping meanwhile", value: ping, unit: "ms", target: 50 });
  bench.row({ work: "The server's peak memory", value: residentMb(server.pid, "VmHWM"), unit: "MB", target: 300 });
}
