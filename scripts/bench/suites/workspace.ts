// The workspace over 1,000 runs of 1,000 points, grouped: its page, and the mean curves of one chart.
import { writeFileSync } from "node:fs";
import { Home } from "../../../src/runs/home";
import { type Bench, residentMb, timed } from "../bench";
import { writeRuns } from "../many-runs";

const RUNS = 1000;
const POINTS = 1000;

export async function measure(bench: Bench): Promise<void> {
  const home = new Home(bench.home);
  const values = new Float64Array(RUNS * POINTS).map((_, at) => 1 / (1 + (at % POINTS) / 50) + Math.sin(at) / 100);
  for (const [number, record] of [...writeRuns(home, 0, RUNS)].entries()) {
    const { run, condition, started_at: ts } = record;
    const own = values.subarray(number * POINTS, (number + 1) * POINTS);
    const lines = Array.from(own, (value, seq) =>
      JSON.stringify({ v: 0, ts, run, seq, event: { type: "metric", name: "loss", value, step: seq } }),
    );
    const loss = { last: own.at(-1), min: Math.min(...own), max: Math.max(...own), count: POINTS };
    const runDir = home.runDir({ id: run, condition });
    writeFileSync(`${runDir}/events-00001.jsonl`, `${lines.join("\n")}\n`);
    writeFileSync(`${runDir}/run.json`, JSON.stringify({ ...record, metrics: { ...record.metrics, loss } }));
  }
  const summing = await timed(21, () => {
    const sums = new Float64Array(POINTS);
    for (let at = 0; at < values.length; at++)
      sums[at % POINTS] = (sums[at % POINTS] as number) + (values[at] as number);
    return sums;
  });

  const server = await bench.serve();
  await server.get("/api/v1/runs");
  /** Gives what fetches a chart of the view, as its page would. */
  const chartOf = async (view: string, detail: string): Promise<() => Promise<void>> => {
    const address = /charts\/lines\?.*?(?=&quot;)/.exec(await server.get(view))?.[0].replaceAll("&amp;", "&");
    return async () => {
      const lines: { n: number[] }[] = JSON.parse(await server.get(`/${address}&name=loss&${detail}`));
      const drawn = lines.reduce((sum, { n }) => sum + (n[0] as number), 0);
      if (drawn !== RUNS) throw new Error(`the curves of ${view} are of ${drawn} runs`);
    };
  };
  const byOptimizer = "/runs?group=params.optimizer";
  const few = await chartOf(byOptimizer, "points=1200");
  bench.row({ work: "Grouped curves of 1,000 runs of 1,000 points, at first", value: await timed(1, few), unit: "ms" });
  const charts = {
    "Grouped curves of 1,000 runs of 1,000 points, again": few,
    "The same, smoothed, with 95% intervals": await chartOf(byOptimizer, "points=1200&smooth=0.9&band=ci"),
    "The same, in 100 groups": await chartOf("/runs?group=condition&limit=100", "points=150"),
  };
  for (const [work, chart] of Object.entries(charts)) {
    bench.row({ work, value: await timed(11, chart), unit: "ms", target: 200, beside: ["one sum in memory", summing] });
  }
  const page = await timed(11, () => server.get(byOptimizer));
  bench.row({ work: "Their grouped table", value: page, unit: "ms", target: 200 });
  bench.row({ work: "The server's memory after that", value: residentMb(server.pid), unit: "MB" });
}
