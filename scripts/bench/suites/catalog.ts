// The catalog at size: 10,000 experiments, a graph of 1,000, and a report over a 100 MB CSV.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { parse } from "yaml";
import { type Bench, median, timed } from "../bench";

const COUNT = 10_000;
const FAMILY = 1000;
const CSV_BYTES = 100_000_000;

function metadata(n: number): string {
  const parents = n > 0 && n < FAMILY ? `based_on:\n  - e${n >> 2}\n` : "";
  const time = new Date(Date.UTC(2026, 0, 1, 0, n)).toISOString();
  return `schema: expledger/v1\nid: e${n}\ntitle: Idea number ${n}\ncreated_at: ${time}\n${parents}seed: ${n}\n`;
}

function bigCsv(): string {
  const rows = ["step,loss,accuracy,phase"];
  for (let step = 0, bytes = 0; bytes < CSV_BYTES; step++) {
    const row = `${step},${(2 / Math.log(step + 3)).toFixed(8)},${(Math.sin(step) ** 2).toFixed(6)},train`;
    bytes += row.length + 1;
    rows.push(row);
  }
  return `${rows.join("\n")}\n`;
}

async function measureReport(bench: Bench): Promise<void> {
  const csv = bigCsv();
  bench.experiment("big", "");
  bench.write({
    "experiments/big/big.csv": csv,
    "experiments/big/report.yaml": "blocks: [{type: line, source: big.csv, x: step, y: [loss, accuracy]}]",
  });
  const floor = await timed(1, () => {
    for (let at = 0; at < csv.length; at += 2 ** 17) Papa.parse(csv.slice(at, at + 2 ** 17), { delimiter: "," });
  });
  const server = await bench.serve();
  const idle = await timed(9, () => server.get("/runs"));
  const meanwhile: number[] = [];
  const value = await timed(1, async () => {
    while (!(await server.get("/experiments/big")).includes("rows in big.csv")) {
      meanwhile.push(await timed(1, () => server.get("/runs")));
    }
  });
  bench.row({ work: "Report over a 100 MB CSV", value, unit: "ms", target: 5000, beside: ["splitting it", floor] });
  bench.row({ work: "Another page meanwhile", value: median(meanwhile), unit: "ms", beside: ["when idle", idle] });
  await server.stop();
}

export async function measure(bench: Bench): Promise<void> {
  await measureReport(bench);

  const files = Array.from({ length: COUNT }, (_, n): [string, string] => [
    `experiments/e${n}/experiment.yaml`,
    metadata(n),
  ]);
  bench.write(Object.fromEntries(files));
  const floor = await timed(1, () => files.map(([path]) => parse(readFileSync(join(bench.project, path), "utf8"))));
  const value = await timed(3, () => bench.cli("list"));
  bench.row({ work: "List 10,000 experiments", value, unit: "ms", target: 2000, beside: ["parsing them", floor] });

  const server = await bench.serve();
  await server.get("/experiments");
  const pages: [work: string, path: string, target?: number][] = [
    ["Catalog page of 10,000, once read", "/experiments", 100],
    ["Search of them", "/experiments?q=number+77", 100],
    ["One experiment's page among them", "/experiments/e1", 100],
    ["Graph of a family of 1,000 among them", "/experiments?view=graph&focus=e0"],
  ];
  for (const [work, path, target] of pages) {
    bench.row({ work, value: await timed(9, () => server.get(path)), unit: "ms", target });
  }
}
