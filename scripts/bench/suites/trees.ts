// What a candidate costs in a large repository, beyond its agent and its command.
import { join } from "node:path";
import { installPrograms } from "../../programs";
import { type Bench, timed } from "../bench";

const FILES = 5000;
const FILE_BYTES = 20_000;
const CANDIDATES = 20;

export async function measure(bench: Bench): Promise<void> {
  installPrograms(["bwrap"]);
  const filler = Array.from({ length: FILES }, (_, at) => [
    `src/${at % 100}/${at}.txt`,
    `${at}\n`.padEnd(FILE_BYTES, "x\n"),
  ]);
  bench.write({ ...Object.fromEntries(filler), "src/cost.sh": "cost=1\n" });
  const search = [
    ...["search", "start", "--edit", "src", "--run", '. src/cost.sh; echo "cost $cost"', "--test", ". src/cost.sh"],
    ...["--pattern", "cost (?<cost>\\d+)", "--metric", "cost", "--goal", "min", "--quiet"],
    ...["--agent-command", 'echo "cost=2 # $TRIALBOOK_CANDIDATE" > src/cost.sh'],
  ];
  const kilobytes = (): number => Number.parseInt(bench.exec(["du", "-sk", "hillclimb"]).stdout.toString(), 10);
  const first = await timed(1, () => bench.cli(...search, "--max-evaluations=1"));
  let evaluations = 1;
  const more = (count: number): Promise<number> =>
    timed(3, () => {
      evaluations += count;
      bench.cli("search", "resume", "latest", "--quiet", `--max-evaluations=${evaluations}`);
    });
  const before = kilobytes();
  const each = ((await more(CANDIDATES + 1)) - (await more(1))) / CANDIDATES;
  const grown = (kilobytes() - before) / (evaluations - 1);
  const copy = await timed(3, (turn) => bench.exec(["cp", "-r", "src", join("..", `copy-${turn}`)]));
  const work = "A candidate with tests, in the sandbox, in a tree of 5,000 files and 100 MB";
  bench.row({ work, value: each, unit: "ms", target: 300, beside: ["one cp -r of the tree", copy] });
  bench.row({ work: "Freezing and checking that tree, and a first candidate", value: first, unit: "ms" });
  bench.row({
    work: "The disk that a candidate takes",
    value: grown,
    unit: "kB",
    beside: ["the tree", (FILES * FILE_BYTES) / 1000],
  });
}
