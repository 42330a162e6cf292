// An --ensure that finds nothing to do.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Bench, timed } from "../bench";

export async function measure(bench: Bench): Promise<void> {
  bench.experiment("e", ":", "params: {a: 1}");
  const values = Array.from({ length: 1000 }, (_, index) => index).join(",");
  const command = [
    "run",
    "e",
    "--grid",
    `a=${values}`,
    "--replicates",
    "10",
    "--ensure",
    "--jobs",
    "4",
    "--quiet",
    "--yes",
  ];
  bench.cli(...command);
  const records = [...new Bun.Glob("runs/*/*/run.json").scanSync(bench.home)];
  const floor = await timed(5, () => records.map((path) => JSON.parse(readFileSync(join(bench.home, path), "utf8"))));
  const value = await timed(5, () => bench.cli(...command));
  const work = `\`--ensure\` with nothing to do, over ${records.length.toLocaleString("en-US")} runs`;
  bench.row({ work, value, unit: "ms", target: 1000, beside: ["reading the records", floor] });
}
