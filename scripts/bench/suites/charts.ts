// A chart of a million points: the first time, again, zoomed, smoothed, and after the server has restarted.
import { type Bench, residentMb, timed } from "../bench";
import { loadMlflowHistory, serveMlflow } from "../mlflow";

const POINTS = 1_000_000;
const SPIKE = { step: 654_321, value: 99 };

/** Runs an experiment, and gives the run's id. */
function record(bench: Bench, experiment: string): string {
  bench.cli("run", experiment, "--quiet");
  return JSON.parse(bench.cli("runs", "--json").stdout.toString()).runs[0].id;
}

/** Every point of the same series, in one request. */
async function mlflowHistoryMs(bench: Bench, lines: string[]): Promise<number> {
  loadMlflowHistory(
    bench,
    "long",
    lines.map((line) => JSON.parse(line).value),
  );
  await using mlflow = await serveMlflow(bench);
  return await timed(1, async () => {
    const query = `run_id=long&metric_key=loss&max_results=${POINTS}`;
    const response = await fetch(`${mlflow.url}/api/2.0/mlflow/metrics/get-history?${query}`);
    const { metrics } = (await response.json()) as { metrics: unknown[] };
    if (metrics.length !== POINTS) throw new Error(`MLflow gave ${metrics.length} points`);
  });
}

export async function measure(bench: Bench): Promise<void> {
  const lines = Array.from({ length: POINTS }, (_, step) => {
    const value = step === SPIKE.step ? SPIKE.value : 1 / (1 + step / 1000) + Math.sin(step) / 100;
    return `${JSON.stringify({ type: "metric", name: "loss", value, step })}\n`;
  });
  bench.write({ "points.jsonl": lines.join("") });
  bench.experiment("long", 'cat "$TRIALBOOK_PROJECT_DIR/points.jsonl"');
  const id = record(bench, "long");

  const parsing = await timed(1, () => lines.reduce((sum, line) => sum + JSON.parse(line).value, 0));
  const values = Float64Array.from(lines, (_, step) => Math.sin(step));
  const scanning = await timed(21, () => {
    let highest = 0;
    for (let at = 0; at < POINTS; at++) highest = Math.max(highest, values[at] as number);
    return highest;
  });

  let server = await bench.serve();
  const chart = async (query = ""): Promise<void> => {
    const { y } = JSON.parse(await server.get(`/api/v1/runs/${id}/series?name=loss&points=3000${query}`));
    if (!query.includes("smooth") && !y.includes(SPIKE.value)) throw new Error(`the spike is lost with "${query}"`);
  };
  const first = await timed(1, () => chart());
  bench.row({
    work: "Chart a million points, at first",
    value: first,
    unit: "ms",
    target: 2000,
    beside: ["parsing the lines", parsing],
  });
  const later = {
    again: "",
    "zoomed to a tenth": "&from=600000&to=700000",
    smoothed: "&smooth=0.99",
    "by time": "&x=time",
  };
  for (const [how, query] of Object.entries(later)) {
    const value = await timed(21, () => chart(query));
    bench.row({ work: `The same, ${how}`, value, unit: "ms", target: 50, beside: ["one pass in memory", scanning] });
  }
  bench.row({ work: "The server's memory after that", value: residentMb(server.pid), unit: "MB", target: 250 });

  await server.stop();
  server = await bench.serve();
  await server.get(`/api/v1/runs/${id}`);
  bench.row({
    work: "The same chart, after a restart",
    value: await timed(1, () => chart()),
    unit: "ms",
    beside: ["at first", first],
  });
  const page = await timed(5, () => server.get(`/runs/${id}`));
  bench.row({ work: "That run's page", value: page, unit: "ms", target: 1000 });

  bench.row({
    work: "Chart a million points, at first",
    value: first,
    unit: "ms",
    beside: ["MLflow's whole history", await mlflowHistoryMs(bench, lines)],
  });

  bench.write({ "huge.jsonl": `${JSON.stringify({ type: "log", message: "x".repeat(20_000_000) })}\n` });
  bench.experiment("bulky", 'seq 100000; cat "$TRIALBOOK_PROJECT_DIR/huge.jsonl"');
  const bulky = record(bench, "bulky");
  const screen = await timed(1, () => server.get(`/runs/${bulky}`));
  bench.row({ work: "First page of 100,000 events, the last of 20 MB", value: screen, unit: "ms", target: 1000 });
}
