// What the sandbox adds to a candidate: one for its agent, and one for its verifier.
import { installPrograms } from "../../programs";
import { type Bench, timed } from "../bench";

const CANDIDATES = 100;

export async function measure(bench: Bench): Promise<void> {
  installPrograms(["bwrap"]);
  bench.write({
    "hillclimb/problems/one/problem.yaml": "metric: points\nhigher_is_better: true\nsolution: answer\n",
    "hillclimb/problems/one/description.md": "The answer is the score.\n",
    "hillclimb/problems/one/verifier.sh": '#!/bin/sh\ncp answer "$HILLCLIMB_RESULT"\n',
  });
  const perCandidate = async (...flags: string[]): Promise<number> => {
    const args = ["search", "start", "one", "--agent-command", "echo 1 > answer", "--quiet", ...flags];
    const search = (count: number): Promise<number> => timed(3, () => bench.cli(...args, `--max-evaluations=${count}`));
    return ((await search(CANDIDATES + 1)) - (await search(1))) / CANDIDATES;
  };
  bench.row({
    work: "A candidate, with its agent and verifier each in a sandbox",
    value: await perCandidate(),
    unit: "ms",
    target: 30,
    beside: ["with --no-sandbox", await perCandidate("--no-sandbox")],
  });
}
