// The engine's own cost for each candidate, and replay of a long journal, on both back ends.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findSearch } from "../../../src/search/reading/find";
import { showSearch } from "../../../src/search/reading/read";
import type { Candidate } from "../../../src/search/records/candidate";
import { Journal, snapshot } from "../../../src/search/records/journal";
import { openSearches } from "../../../src/search/store/open";
import { type Bench, timed } from "../bench";

const CANDIDATES = 200;
const REPLAYED = 10_000;
const AGENT = "echo 1 > solution.txt";

/** Fills the latest search up to REPLAYED candidates with copies of its last, three journal lines each, as the engine writes. */
function lengthen(root: string): void {
  using searches = openSearches(root);
  const search = findSearch(searches.store, "latest");
  const { all } = new Journal(searches.store, search);
  const events = Array.from({ length: REPLAYED - all.length }, (_, index) => {
    const result = { ...(all.at(-1) as Candidate), candidate_id: `c${all.length + index}` };
    const pending: Candidate = { ...result, status: "pending", trials: [] };
    return [pending, pending, result].map(snapshot);
  });
  searches.store.append(search, events.flat());
}

async function measureBackend(bench: Bench, backend: string, bare: number): Promise<void> {
  bench.write({ "hillclimb/config.yaml": `store: {backend: ${backend}}\n` });
  const search = (...args: string[]): unknown => bench.cli("search", ...args, "--quiet");
  const start = (count: number): unknown =>
    search("start", "flat", "--agent-command", AGENT, "--no-sandbox", "--max-evaluations", String(count));
  const beside: [string, number] = ["the agent and verifier alone", bare];
  const fixed = await timed(3, () => start(1));
  const each = ((await timed(3, () => start(CANDIDATES + 1))) - fixed) / CANDIDATES;
  bench.row({
    work: `A candidate, beyond agent and verifier, with no sandbox (${backend})`,
    value: each - bare,
    unit: "ms",
    target: 30,
    beside,
  });

  lengthen(bench.project);
  using searches = openSearches(bench.project);
  const { launch, counts, budget } = showSearch(searches, "latest");
  if (counts.passing !== REPLAYED) throw new Error(`${counts.passing} candidates were replayed`);
  const parse = (): unknown[] =>
    readFileSync(join(searches.config.runsDir, launch, "searches/flat/journal.jsonl"), "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  bench.row({
    work: `Replay of 10,000 candidates (${backend})`,
    value: await timed(5, () => showSearch(searches, "latest")),
    unit: "ms",
    target: 500,
    beside: backend === "files" ? ["JSON.parse of each line", await timed(5, parse)] : undefined,
  });

  const resume = (more: number): unknown =>
    search("resume", "latest", "--max-evaluations", String(budget.evaluations + more));
  const once = await timed(1, () => resume(1));
  const late = ((await timed(1, () => resume(CANDIDATES + 2))) - once) / CANDIDATES;
  bench.row({
    work: `The same cost, after 10,000 candidates (${backend})`,
    value: late - bare,
    unit: "ms",
    target: 30,
    beside,
  });
}

export async function measure(bench: Bench): Promise<void> {
  bench.write({
    "hillclimb/problems/flat/problem.yaml": "metric: points\nhigher_is_better: true\nsolution: solution.txt\n",
    "hillclimb/problems/flat/description.md": "Any solution scores 1.\n",
    "hillclimb/problems/flat/verifier.sh": '#!/bin/sh\necho 1 > "$HILLCLIMB_RESULT"\n',
  });
  const bare = await timed(CANDIDATES, () => {
    bench.exec(["/bin/sh", "-c", AGENT]);
    bench.exec([join(bench.project, "hillclimb/problems/flat/verifier.sh")], { HILLCLIMB_RESULT: "result.json" });
  });
  for (const backend of ["files", "sqlite"]) await measureBackend(bench, backend, bare);
}
