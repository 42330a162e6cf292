// The search engine beside the real hillclimb: one problem, one Python, and agents that take no time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { install } from "../../../interop/hillclimb/install";
import { HILLCLIMB_ENV, projectFiles, pythonOf, toySearch } from "../../../interop/hillclimb/setup";
import { executablePath } from "../../build";
import { type Bench, timed } from "../bench";

const [FEW, MANY] = [10, 110];
const REPLAYED = 10_000;

export async function measure(bench: Bench): Promise<void> {
  const { INTEROP_HILLCLIMB: program } = await install();
  const name = `hillclimb ${/==(\S+)/.exec(readFileSync(join(import.meta.dir, "../../../interop/hillclimb/requirements.txt"), "utf8"))?.[1]}`;
  bench.write({
    ...projectFiles(program, "files"),
    // The solution is not run, so that nearly all of the time is the engine's.
    "hillclimb/problems/terrain/verifier.sh": '#!/bin/sh\necho 1 > "$HILLCLIMB_RESULT"\n',
  });
  const theirs = (...args: string[]) => bench.exec([program, ...args], HILLCLIMB_ENV);
  const ours = (...args: string[]) => bench.exec([executablePath, ...args], { HILLCLIMB_PYTHON: pythonOf(program) });
  theirs("climber", "get", "greedy");

  const searches = [
    (count: number) => ours("search", "start", "terrain", "--no-holdout", "--max-evaluations", String(count)),
    (count: number) => theirs(...toySearch(count, "climber.params.tune_budget=0"), "--no-holdout"),
  ] as const;
  const times: [few: number, each: number][] = [];
  for (const search of searches) {
    const few = await timed(3, () => search(FEW));
    times.push([few, ((await timed(3, () => search(MANY))) - few) / (MANY - FEW)]);
  }
  const [[ourFew, ourEach], [theirFew, theirEach]] = times as [[number, number], [number, number]];
  bench.row({
    work: `A search of ${FEW} candidates, whole command`,
    value: ourFew,
    unit: "ms",
    beside: [name, theirFew],
  });
  bench.row({
    work: "Each further candidate, with a trivial verifier",
    value: ourEach,
    unit: "ms",
    target: 30,
    beside: [name, theirEach],
  });

  // A journal that both can read: one of ours, with its last candidate repeated under new ids.
  const { ref } = JSON.parse(
    String(ours("search", "start", "terrain", "--max-evaluations", "2", "--name", "long", "--json").stdout),
  );
  const path = join("hillclimb/runs", ref.replace("/", "/searches/"), "journal.jsonl");
  const lines = readFileSync(join(bench.project, path), "utf8").trimEnd().split("\n");
  const last = lines.map((line) => JSON.parse(line)).findLast(({ event }) => event === "candidate_result");
  const more = Array.from({ length: REPLAYED }, (_, n) => JSON.stringify({ ...last, candidate_id: `c${1000 + n}` }));
  bench.write({ [path]: `${[...lines, ...more].join("\n")}\n` });
  bench.row({
    work: `store searches, with one search of ${REPLAYED.toLocaleString("en-US")} candidates, whole command`,
    value: await timed(3, () => ours("store", "searches")),
    unit: "ms",
    beside: [name, await timed(3, () => theirs("store", "searches"))],
  });
}
