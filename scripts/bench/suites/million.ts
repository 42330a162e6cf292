// Finding runs among a million. It takes minutes and 11 GB of disk, so it runs only when it is named.
import { Home } from "../../../src/runs/home";
import { type Bench, residentMb, timed } from "../bench";
import { firstIndex, list, PAGES, pageQuery } from "../large-home";
import { writeRuns } from "../many-runs";

const SIZE = Number(process.env.BENCH_RUNS ?? 1_000_000);

export async function measure(bench: Bench): Promise<void> {
  const [home, label] = [new Home(bench.home), `${SIZE.toLocaleString("en-US")} runs`];
  let low = 0;
  for (const { params, summary } of writeRuns(home, 0, SIZE, false)) {
    if (params?.optimizer === "adam" && Number(summary?.loss) < 0.2) low++;
  }
  const server = await firstIndex(bench, home, SIZE, label);
  for (const page of PAGES) {
    const first = await timed(1, () => list(server, pageQuery(page)));
    const value = await timed(15, (turn) => list(server, pageQuery(page, turn)));
    bench.row({ work: `${label}: ${page.work}`, value, unit: "ms", target: 200, beside: ["its first time", first] });
  }
  const { total } = await list(server, pageQuery(PAGES[0]));
  if (total !== low) throw new Error(`the filter found ${total} runs of ${low}`);
  bench.row({ work: `${label}: the server's memory`, value: residentMb(server.pid), unit: "MB" });
}
