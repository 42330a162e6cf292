// Comparing five conditions of two runs, each run with 100,000 instances that close in an order of its own.
import { readFileSync } from "node:fs";
import type { Comparison } from "../../../src/query/compare/comparison";
import { chunkPaths } from "../../../src/runs/events/chunks";
import { allRuns } from "../../../src/runs/find";
import { Home } from "../../../src/runs/home";
import { type Bench, residentMb, slowestPing, timed } from "../bench";
import { recordOf, writeRun } from "../many-runs";

const [RUNS, SEEDS, INSTANCES] = [10, 2, 100_000];
/** How many instances a run has under way at once. */
const AT_ONCE = 16;

export function writeInstances(home: Home): void {
  for (let number = 0; number < RUNS; number++) {
    const events = Array.from({ length: INSTANCES }, (_, at) => {
      const id = `item-${at ^ (number % AT_ONCE)}`;
      const scores = { correct: Math.random() < 0.5 + number / 100, f1: Math.round(Math.random() * 1000) / 1000 };
      return JSON.stringify({ type: "agent.event", agent: "eval", kind: "instance", data: { id, scores } });
    });
    const stats = { last: 0.5, min: 0.5, max: 0.5, count: INSTANCES };
    const metrics = { "instance/correct": stats, "instance/f1": stats };
    writeRun(
      home,
      { ...recordOf(number, SEEDS), results: { "instance/correct": "max" }, summary: {}, metrics },
      events,
    );
  }
}

export async function measure(bench: Bench): Promise<void> {
  const home = new Home(bench.home);
  writeInstances(home);
  const floor = await timed(1, () => {
    for (const path of allRuns(home).flatMap((run) => chunkPaths(home.runDir(run)))) {
      for (const line of readFileSync(path, "utf8").split("\n")) if (line) JSON.parse(line);
    }
  });
  const server = await bench.serve();
  const compared = async (metric: string): Promise<void> => {
    const { conditions }: Comparison = JSON.parse(await server.get(`/api/v1/compare?metric=instance/${metric}`));
    const sizes = conditions.map(({ n }) => n);
    if (
      sizes.join() !==
      Array(RUNS / SEEDS)
        .fill(INSTANCES)
        .join()
    )
      throw new Error(`it compared ${sizes} instances`);
  };
  const work = "Compare 10 runs of 100,000 instances";
  const first = timed(1, () => compared("correct"));
  const ping = await slowestPing(server, first);
  bench.row({ work, value: await first, unit: "ms", target: 3000, beside: ["parsing the lines", floor] });
  bench.row({ work: "The slowest ping meanwhile", value: ping, unit: "ms", target: 50 });
  const again = await timed(7, (turn) => compared(turn % 2 ? "correct" : "f1"));
  bench.row({ work: "The same again, by either score", value: again, unit: "ms", target: 200 });
  bench.row({ work: "The server's peak memory", value: residentMb(server.pid, "VmHWM"), unit: "MB", target: 400 });
}
