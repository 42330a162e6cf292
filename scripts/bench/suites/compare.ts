// Comparing 1,000 conditions of 10 runs each, beside the cost of only reading those runs' records.
import { readFileSync } from "node:fs";
import { Home } from "../../../src/runs/home";
import { type Bench, timed } from "../bench";
import { writeRuns } from "../many-runs";

const CONDITIONS = 1000;

export async function measure(bench: Bench): Promise<void> {
  const home = new Home(bench.home);
  const records = [...writeRuns(home, 0, 10 * CONDITIONS)].map(
    ({ run, condition }) => `${home.runDir({ id: run, condition })}/run.json`,
  );
  const { conditions } = JSON.parse(bench.cli("compare", "sweep", "--json").stdout.toString());
  if (conditions.length !== CONDITIONS) throw new Error(`${conditions.length} conditions were compared`);
  const floor = await timed(3, () => records.map((path) => JSON.parse(readFileSync(path, "utf8"))));
  const beside: [string, number] = ["reading each run.json", floor];
  const row = async (work: string, run: () => unknown, target?: number, times = 7): Promise<void> =>
    bench.row({
      work: `Compare 1,000 conditions of 10 runs: ${work}`,
      value: await timed(times, run),
      unit: "ms",
      target,
      beside,
    });

  await row("the command, with its start and its check of every run's folder", () => bench.cli("compare", "sweep"));
  const server = await bench.serve();
  await server.get("/api/v1/runs");
  await row("the JSON route, at first", () => server.get("/api/v1/compare?experiment=sweep"), undefined, 1);
  await row("the JSON route", () => server.get("/api/v1/compare?experiment=sweep"), 200);
  await row("the page", () => server.get("/compare?experiment=sweep"), 200);
}
