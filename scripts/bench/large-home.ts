// The measurements that homes of every size share.
import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { indexPath } from "../../src/query/index/database";
import type { RunList } from "../../src/query/run/run";
import { allRuns } from "../../src/runs/find";
import type { Home } from "../../src/runs/home";
import { type Bench, median, type Server, slowestPing, timed } from "./bench";

/** Each filter means the same to MLflow. That keeps params as text, so none compares a param's size. */
export const PAGES = [
  { work: "filtered, sorted page", where: "params.optimizer = 'adam' and metrics.loss < 0.2", by: "metrics.accuracy" },
  { work: "page sorted from nearly every run", where: "metrics.loss < 0.95", by: "metrics.accuracy" },
  { work: "newest page", where: "", by: "" },
] as const;

/** Each turn has a bound of its own, so that no answer is the last one's. */
export function pageQuery({ where, by }: (typeof PAGES)[number], turn?: number): Record<string, string> {
  return { where: where && turn !== undefined ? `${where}0${turn}1` : where, sort: by && `-${by}` };
}

export async function list(server: Server, query: Record<string, string> = {}): Promise<RunList> {
  return JSON.parse(await server.get(`/api/v1/runs?${new URLSearchParams(query)}`));
}

export async function untilTotal(server: Server, total: number, everyMs: number): Promise<void> {
  const deadline = performance.now() + 600_000;
  // The route waits for the index, and a connection that is silent for too long is closed.
  while ((await list(server, { limit: "0" }).catch(() => undefined))?.total !== total) {
    if (performance.now() > deadline) throw new Error(`the server never listed ${total} runs`);
    await Bun.sleep(everyMs);
  }
}

export async function firstIndex(bench: Bench, home: Home, size: number, label: string): Promise<Server> {
  rmSync(dirname(indexPath(home, bench.env)), { recursive: true, force: true });
  // Otherwise the files that were just written are still going to the disk.
  bench.exec(["sync"]);
  const floor = await timed(1, () => {
    for (const run of allRuns(home)) JSON.parse(readFileSync(`${home.runDir(run)}/run.json`, "utf8"));
  });
  const start = performance.now();
  const server = await bench.serve();
  const indexed = untilTotal(server, size, 10).then(() => performance.now() - start);
  const ping = slowestPing(server, indexed);
  const pages: number[] = [];
  do pages.push(await timed(1, () => server.get("/")));
  while (!(await Promise.race([indexed, Bun.sleep(500)])));
  const beside: [string, number] = ["reading every run.json", floor / 1000];
  bench.row({ work: `${label}: first index`, value: (await indexed) / 1000, unit: "s", target: floor / 500, beside });
  bench.row({ work: `${label}: the table's page meanwhile`, value: median(pages), unit: "ms" });
  bench.row({ work: `${label}: the slowest ping meanwhile`, value: await ping, unit: "ms", target: 50 });
  return server;
}
