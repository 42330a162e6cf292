import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { contest, measureGain } from "../../src/search/engine/contest";
import { gainOf } from "../../src/search/records/gain";
import { scored } from "../../src/search/records/scores";
import { DEFAULT_SETTINGS } from "../../src/search/settings/settings";
import { detectableGain } from "../../src/stats/gain";
import { seededRandom } from "../../src/stats/random";
import { candidate, Lab, writes } from "./support";

const START = ["search", "start", "p"];
const rules = { direction: 1, firstSeed: 1, minImprovement: 0, maxRepeats: DEFAULT_SETTINGS.max_repeats } as const;
const random = seededRandom(7);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const side = (draw: () => number) => ({ known: [draw(), draw()], measure: async () => draw() });

/** What a search would say of these scores on fresh seeds. */
function said(measured: object, metric = "seconds", higher_is_better = false) {
  const candidates = [candidate("c000", "baseline", 1), candidate("c001", "improve", 1)];
  const records = [{ selected_id: "c001", trial_index: 0, steady: false, failure: null, ...measured }];
  return gainOf({ metric, higher_is_better }, { candidates, records, selected: scored(candidates[1]) }, false);
}

const measured = async (selected: () => number, baseline: () => number) =>
  said(await measureGain(side(selected), side(baseline), { ...rules, hasTime: () => true }), "points", true);

test.each([
  ["normal", normal],
  ["skewed", () => Math.exp(normal())],
  ["two-valued", () => Number(random() < 0.5)],
])("on %s noise, under 5% claim a gain, even if luck has the baseline replaced every time", async (_, noise) => {
  let claims = 0;
  for (let turn = 0; turn < 500; turn++) claims += Number((await measured(noise, noise)).outcome === "better");
  expect(claims / 500).toBeLessThan(0.05);
});

test("the gain that is called detectable is confirmed about four times in five, and its interval holds it", async () => {
  const gain = detectableGain(1, rules.maxRepeats);
  let [confirmed, shown, covered] = [0, 0, 0];
  for (let turn = 0; turn < 400; turn++) {
    confirmed += Number(
      (
        await contest(
          side(() => gain + normal()),
          side(normal),
          rules,
        )
      ).accepted,
    );
    const { outcome, ci95 } = await measured(() => gain + normal(), normal);
    shown += Number(outcome === "better");
    covered += Number(ci95[0] < gain && gain < ci95[1]);
  }
  expect(confirmed / 400).toBeWithin(0.72, 0.9);
  expect(shown / 400).toBeGreaterThan(0.9);
  expect(covered / 400).toBeGreaterThan(0.95);
});

test("a gain is put in plain words, as a share only where that has a meaning", () => {
  const noisy = (mean: number, sd: number) => [1, -1, 0.5, -0.5, 0, 0].map((step) => mean + sd * step);
  const steady = (selected: number, baseline: number) => ({
    scores: [selected, selected, selected],
    baseline_scores: [baseline, baseline, baseline],
    steady: true,
  });
  const timing = { scores: noisy(6.9, 0.2), baseline_scores: noisy(10, -0.1) };
  expect(said(timing)).toMatchObject({ outcome: "better", text: "31% faster (27 to 35)", n: 6, baseline: 10 });
  expect(said(timing, "val_loss").text).toBe("31% lower val_loss (27 to 35)");
  expect(said(timing, "seconds", true)).toMatchObject({ outcome: "none", text: "no gain shown" });
  expect(said({ scores: noisy(1, 0.01), baseline_scores: noisy(10, 2) }).text).toBe("90% faster (86 to 92)");
  expect(said(steady(0.88, 0.8), "accuracy", true).text).toBe("10% higher accuracy");
  expect(said(steady(-1, -4), "reward", true).text).toBe("reward higher by 3");
  expect(said(steady(0.1 + 0.2, 0.3), "reward", true).outcome).toBe("none");
});

test("seeds on which the baseline fails are counted and told of, and the score is then not steady", async () => {
  const rare = (usual: number, otherwise: number | null) => ({
    known: [usual],
    measure: async (seed: number) => (seed % 4 === 0 ? usual : otherwise),
  });
  const record = await measureGain(rare(5, 1e6), rare(10, null), { ...rules, direction: -1, hasTime: () => true });
  expect(record).toMatchObject({ seeds: [4, 8, 12, 16], steady: false });
  expect(said(record, "cost")).toMatchObject({
    n: 4,
    left_out: 12,
    text: "50% lower cost, with 12 of 16 seeds left out",
    detail: expect.stringMatching(/on average over 4 seeds.*failed on 12 more, where c001 averaged 1000000$/),
  });
});

test("a score that varied only while it defended its place is not steady", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}", baseline: "echo $((1 + (HILLCLIMB_REPLICATE_SEED == 3)))" });
  const lucky = writes("echo $((9 * (HILLCLIMB_REPLICATE_SEED == 0)))");
  const agent = lab.agent({ c001: lucky, c002: writes("echo 5") });
  const { gain } = await lab.json([...START, ...agent, "--max-evaluations=2"]);
  expect(gain.detail).toBe("c002 scored 5 and the baseline 1, on average over 4 seeds that chose nothing");
});

test("the gain comes from new seeds, is measured once, and is taken back with its candidate", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}", baseline: "echo $((100 + HILLCLIMB_REPLICATE_SEED % 3))" });
  const plus = (base: number) => writes(`echo $((${base} + HILLCLIMB_REPLICATE_SEED % 2))`);
  const { stdout } = await lab.ok([
    ...START,
    ...lab.agent({ c001: plus(120), c002: plus(150) }),
    "--max-evaluations=2",
  ]);
  expect(stdout).toMatch(/^\S+ +done\ngain +\d\d% higher points \(\d+ to \d+\): c002 scored 150/);
  const [{ seeds }] = lab.events().filter(({ event }) => event === "gain_measured");
  const choosing = lab.show().candidates.flatMap(({ confirmations }) => confirmations.flatMap((one) => one.seeds));
  expect(Math.min(...seeds)).toBeGreaterThan(Math.max(...choosing));

  const events = lab.events().length;
  const refused = await lab.cli(["search", "resume", "latest", "--max-evaluations=2"]);
  expect([refused.code, lab.events().length]).toEqual([1, events]);
  expect(refused.stderr).toContain("higher --max-evaluations");

  await lab.ok(["search", "prune", "latest", "c002"]);
  expect(lab.show().gain).toMatchObject({ outcome: "untested", difference: null });
  const { gain } = await lab.json(["search", "resume", "latest"]);
  expect([gain.outcome, Math.round(gain.selected / 10)]).toEqual(["better", 12]);
});

test("a candidate that was lucky on every seed that chose it is selected, and shows no gain", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}" });
  const lucky = writes('[ "$HILLCLIMB_REPLICATE_SEED" -le 2 ] && echo 9 || echo 1');
  const { selected, gain } = await lab.json([...START, ...lab.agent({ c001: lucky }), "--max-evaluations=1"]);
  expect([selected.candidate_id, gain.outcome, gain.text, gain.difference]).toEqual([
    "c001",
    "none",
    "no gain shown",
    0,
  ]);
  expect((await lab.ok(["search", "promote", "latest"])).stderr).toContain("c001 was not shown to be better");
});

test("a search says when its leader fails on the holdout, and when no candidate passed", async () => {
  const lab = new Lab({ problem: "holdout: true", config: "search: {num_drafts: 0}\nbudget: {agent_timeout_s: 0.2}" });
  const brittle = writes("[ $HILLCLIMB_SPLIT = holdout ] && exit 1; echo 9");
  const failed = await lab.ok([...START, ...lab.agent({ c001: brittle }), "--max-evaluations=1"]);
  expect(failed.stdout).toContain("c001 led in the search, but failed on the held-out data, so c000 is selected");
  const hung = await lab.cli([...START, ...lab.agent({ "*": "sleep 99" })]);
  expect(hung.stdout).toMatch(/no gain shown.*none of 3 candidates passed; c003: the agent timed out/s);
});

test("pruning an input of an ensemble takes the ensemble with it", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}\nensemble: {reserve_fraction: 1, max_attempts: 2}" });
  const agent = lab.agent({ c001: writes("echo 0"), c002: writes("echo 7") });
  const { candidates } = await lab.json([...START, ...agent, "--max-evaluations=2"]);
  expect(candidates[2]).toMatchObject({ operator: "ensemble", parent_id: "c000", confirmed: true });
  expect(readdirSync(lab.path("best"))).toContain("candidate_2.sh");
  expect((await lab.json(["search", "prune", "latest", "c001"])).pruned).toEqual(["c001", "c002"]);
  expect(lab.show().selected?.candidate_id).toBe("c000");
});
