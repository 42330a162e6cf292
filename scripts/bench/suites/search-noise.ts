// How often a whole search claims a gain where there is none.
import type { Bench } from "../bench";

const SEARCHES = 200;

export async function measure(bench: Bench): Promise<void> {
  const noise = "od -An -N4 -tu1 /dev/urandom | awk '{ print $1 + $2 + $3 + $4 }'";
  bench.write({
    "hillclimb/problems/noise/problem.yaml":
      "metric: points\nhigher_is_better: true\nsolution: answer\nbaseline: answer\n",
    "hillclimb/problems/noise/description.md": "The score has nothing to do with the answer.\n",
    "hillclimb/problems/noise/answer": "1.5\n",
    "hillclimb/problems/noise/verifier.sh": `#!/bin/sh\n${noise} > "$HILLCLIMB_RESULT"\n`,
  });
  const ended = Array.from({ length: SEARCHES }, () =>
    JSON.parse(bench.cli("search", "start", "noise", "--max-evaluations=8", "--json").stdout.toString()),
  );
  const share = (holds: (search: (typeof ended)[number]) => boolean): number =>
    (100 * ended.filter(holds).length) / SEARCHES;
  bench.row({
    work: `Of ${SEARCHES} searches with 8 challengers on pure noise, those that claim a gain`,
    value: share(({ gain }) => gain.outcome === "better"),
    unit: "%",
    target: 5,
    beside: ["those that replace the baseline", share(({ selected }) => selected.candidate_id !== "c000")],
  });
}
