// Code that fails on some seeds only: a leader, a repair or the baseline.
import { expect, test } from "bun:test";
import { contest } from "../../src/search/engine/contest";
import { Lab, writes } from "./support";

const START = ["search", "start", "p"];
const SEED = "$HILLCLIMB_REPLICATE_SEED";
const config = "search: {num_drafts: 0}";
const rules = { direction: 1, firstSeed: 1, minImprovement: 0, maxRepeats: 12 } as const;
const failsOn = (seed: number, score: number) => writes(`[ ${SEED} != ${seed} ] && echo ${score}`);

test("a leader that fails as it defends its place loses it, and its challenger is judged anew", async () => {
  const lab = new Lab({ config });
  const agent = lab.agent({ c001: failsOn(4, 50), c002: writes(`[ ${SEED} = 0 ] && echo 60 || echo 30`) });
  const { candidates, gain, notices } = await lab.json([...START, ...agent, "--max-evaluations=2"]);
  const failure = "on seed 4, the verifier exited with 1";
  expect(candidates.slice(1)).toMatchObject([
    { status: "buggy", confirmed: false, failure },
    {
      confirmations: [
        { against: "c001", accepted: false, seeds: [3, 4], incumbent_scores: [50], incumbent_failure: failure },
        { against: "c000", accepted: true, seeds: [5, 6, 7, 8] },
      ],
    },
  ]);
  expect([gain.selected, notices]).toEqual([30, [`c001 led until it failed: ${failure}`]]);
  expect(lab.read("best/solution.sh")).toContain("echo 30");
});

test("where a tuned leader fails, the params that were confirmed before it lead again", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0, tune_budget: 1}" });
  const tuned = `x=$(sed -n 's/.*"value": //p' params.json)
[ $x = 0 ] && { echo 5; exit; }
[ ${SEED} != 5 ] && echo 9`;
  const params = `echo '{"x": {"type": "int", "low": 0, "high": 1000000, "default": 0}}' > params.json`;
  const agent = lab.agent({
    c001: `${params}\n${writes(tuned)}`,
    c002: `rm params.json\n${writes(`[ ${SEED} = 0 ] && echo 20 || echo 2`)}`,
  });
  const { selected, candidates } = await lab.json([...START, ...agent, "--max-evaluations=3", "--seed=1"]);
  expect(selected).toMatchObject({ candidate_id: "c001", val_score: 5 });
  expect(candidates[2].confirmations).toMatchObject([{ against_trial: 1, gain: null }, { gain: -3 }]);
});

test("a seed on which the baseline fails gives it no score in a confirmation", async () => {
  const challenger = { known: [5, 6], measure: async () => 5 };
  const against = (measure: (seed: number) => Promise<number | null>) =>
    contest(challenger, { known: [1, 2], isBaseline: true, measure }, rules);
  expect(await against(async (seed) => (seed === 2 ? null : 1))).toMatchObject({
    accepted: true,
    seeds: [1, 3, 4, 5],
    scores: [5, 5, 5, 5],
    incumbent_scores: [1, 1, 1, 1],
    left_out_seeds: [2],
  });
  expect(await against(async () => null)).toMatchObject({ accepted: false, incumbent_scores: [] });
});

test("a repair must pass the seed that broke its ancestor, and its score there counts for nothing", async () => {
  const lab = new Lab({ config });
  const mended = writes(`[ ${SEED} = 2 ] && echo 900 || echo 5`);
  const agent = lab.agent({ c001: failsOn(2, 5), c002: failsOn(2, 6), c003: mended });
  const { candidates, gain } = await lab.json([...START, ...agent, "--max-evaluations=3"]);
  expect(candidates.slice(2)).toMatchObject([
    { operator: "debug", status: "buggy", failure: "on seed 2, the verifier exited with 1" },
    { confirmed: true, n: 2, spread: 0, confirmations: [{ retried_seeds: [2], seeds: [3], scores: [5] }] },
  ]);
  expect(gain).toMatchObject({ outcome: "better", selected: 5 });
});

test("a child must also pass the seed on which its parent failed in the final measurement", async () => {
  const lab = new Lab({ config });
  await lab.ok([...START, ...lab.agent({ c001: failsOn(4, 5), c002: failsOn(4, 6) }), "--max-evaluations=1"]);
  const { candidates, gain } = await lab.json(["search", "resume", "latest", "--max-evaluations=2"]);
  expect(candidates[2]).toMatchObject({ status: "buggy", confirmations: [{ retried_seeds: [4], seeds: [] }] });
  expect(gain.outcome).toBe("none");
});

test("no gain is shown for a candidate that has the crash which was found in its child", async () => {
  const lab = new Lab({ config });
  const { gain } = await lab.json([
    ...START,
    ...lab.agent({ c001: failsOn(3, 5), c002: failsOn(3, 6) }),
    "--max-evaluations=2",
  ]);
  expect(gain).toMatchObject({ outcome: "none", detail: "c001 failed on seed 3: the verifier exited with 1" });
});
