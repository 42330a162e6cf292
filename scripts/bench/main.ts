// Measures the compiled executable beside a floor or a peer, and prints a Markdown table for each suite.
// `bun run bench NAME...` runs only those files of suites/. The suite `million` runs only so.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, release, totalmem } from "node:os";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { Bench } from "./bench";

const folder = join(import.meta.dir, "suites");
const all = readdirSync(folder).map((name) => name.replace(/\.ts$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all.filter((name) => name !== "million").sort();
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) throw new Error(`no suite "${unknown}"; choose from ${all.join(", ")}`);

const memory = prettyBytes(totalmem(), { binary: true });
console.log(
  `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, ${process.platform} ${release()}, Bun ${Bun.version}`,
);
for (const name of chosen) {
  const suite: { measure(bench: Bench): Promise<void> } = await import(join(folder, name));
  console.log(`\n### ${name}\n\n| Work | Trialbook | Target | Beside it | Ratio |\n|---|---|---|---|---|`);
  await using bench = new Bench();
  await suite.measure(bench);
}
