import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { metricLine } from "../../test/search/trees/support";
import { testIf } from "../../test/support/needs";
import { Sandbox } from "../../test/support/sandbox";
import { startSlurm } from "./cluster";

const test = testIf(!!Bun.which("sbatch") && process.getuid?.() === 0, "Slurm, and root for its namespaces");

test("a search's evaluations are jobs, sandboxed on the node, two at once", async () => {
  const box = new Sandbox();
  const slurm = await startSlurm(box);
  const meeting = `${box.root}/meeting`;
  box.write({ keep: "" }, meeting);
  box.write({
    "cost.sh": "cost=9\n",
    "bench.sh": `[ -n "$SLURM_JOB_ID" ] && ! [ -e hillclimb/runs ] || exit 1\n. ./cost.sh\n${metricLine("$cost")}\n`,
    "hillclimb/config.yaml": `sandbox: {write: [${meeting}]}`,
    "trialbook.yaml": "slurm: {memory: 100M}",
  });
  // Each candidate ends only once the other has begun.
  const meet = `touch ${meeting}/$TRIALBOOK_CANDIDATE; until [ -e ${meeting}/c001 -a -e ${meeting}/c002 ]; do sleep 0.1; done`;
  const { gain, counts } = await slurm.json(
    ...["search", "start", "--edit", "cost.sh", "--run", "sh bench.sh", "--metric", "cost", "--goal", "min"],
    ...[
      "--agent-command",
      `echo "cost=3; ${meet}" > cost.sh`,
      "--max-evaluations",
      "2",
      "--parallel",
      "2",
      "--on",
      "slurm",
    ],
  );
  expect([gain.outcome, gain.selected, counts.passing]).toEqual(["better", 3, 3]);
  expect(readFileSync(`${box.project}/cost.sh`, "utf8")).toBe("cost=9\n");
  await slurm.drained();
}, 300_000);
