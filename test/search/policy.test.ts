import { expect, test } from "bun:test";
import { perturbConstants } from "../../src/search/agents/perturb";
import { contest } from "../../src/search/engine/contest";
import { nextAttempt, nextFollowUp, type Situation } from "../../src/search/engine/policy";
import { blinded, type Candidate, type Confirmation } from "../../src/search/records/candidate";
import { layered } from "../../src/search/settings/settings";
import { seededRandom } from "../../src/stats/random";
import type { ParamSpace } from "../../src/stats/space";
import { admits, perturbParams } from "../../src/stats/space";
import { candidate } from "./support";

function judged(one: Candidate, order: number, accepted = true, against: string | null = null): Candidate {
  return { ...one, policy_meta: { confirmations: [{ trial_index: 0, order, accepted, against } as Confirmation] } };
}

function next(candidates: Candidate[], more: Partial<Situation> = {}) {
  const operators = ["draft", "debug", "improve", "ensemble", "tune"] as const;
  const situation: Situation = {
    candidates,
    inFlight: [],
    settings: layered({ num_drafts: 2 }),
    direction: 1,
    operators,
    secondsLeft: 7000,
    ...more,
  };
  return nextFollowUp(situation) ?? nextAttempt(situation);
}

const base = judged(candidate("c000", "baseline", 1), 1);
const leader = judged(candidate("c001", "draft", 5), 2);
const settled = [base, leader, candidate("c002", "draft", 3)];

test("it drafts, debugs to a depth, tunes in bursts, improves the leader, and ensembles near the end", () => {
  expect(next([base])).toMatchObject({ operator: "draft", complexity: "minimal" });
  expect(next([base, leader])).toMatchObject({ operator: "draft", complexity: "moderate" });
  expect(next(settled)).toMatchObject({ operator: "improve", parent_id: "c001" });
  const broken = candidate("c003", "improve", null, { parent_id: "c001" });
  expect(next([...settled, broken])).toMatchObject({ operator: "debug", parent_id: "c003" });
  expect(next([...settled, broken], { operators: ["improve"] })).toMatchObject({ operator: "improve" });
  for (const change of [{ debug_depth: 3 }, { pruned: true }])
    expect(next([...settled, { ...broken, ...change }])).toMatchObject({ operator: "improve" });

  const tuned = (count: number) => ({
    ...leader,
    tunable: true,
    trials: [
      ...leader.trials,
      ...Array.from({ length: count }, (_, index) => ({
        index: index + 1,
        params: {},
        replicates: [{ val_score: 0 }],
      })),
    ],
  });
  expect(next(settled.with(1, tuned(3)))).toEqual({ kind: "tune", candidate_id: "c001" });
  expect(next(settled.with(1, tuned(4)))).toMatchObject({ operator: "improve" });

  const late = { secondsLeft: 1000 };
  expect(next(settled, late)).toMatchObject({
    operator: "ensemble",
    parent_id: "c001",
    inspiration_ids: ["c001", "c002", "c000"],
  });
  expect(next(settled, { ...late, inFlight: [{ kind: "write", candidate_id: "c003" }] })).toBeUndefined();
  expect(next([...settled, candidate("c003", "ensemble", 2, { parent_id: "c001" })], late)).toMatchObject({
    operator: "improve",
  });
});

test("a higher score is confirmed first, and is not built on meanwhile or after it fails to hold", () => {
  const lucky = candidate("c003", "improve", 9, { parent_id: "c001" });
  expect(next([...settled, lucky])).toEqual({ kind: "confirm", candidate_id: "c003", trial_index: 0 });
  expect(next([...settled, lucky], { inFlight: [{ kind: "confirm", candidate_id: "c003" }] })).toMatchObject({
    parent_id: "c001",
  });
  const other = judged(candidate("c003", "draft", 9), 3, false, "c001");
  expect(next([...settled, other])).toMatchObject({ operator: "improve", parent_id: "c001" });
  expect(next([...settled.with(1, { ...leader, pruned: true }), other])).toMatchObject({
    kind: "confirm",
    candidate_id: "c003",
  });
  expect(next([base, candidate("c001", "draft", 9)], { direction: -1 })).toMatchObject({ operator: "draft" });
});

test("a blinded candidate has no trace of the holdout", () => {
  const trials = [{ index: 0, params: {}, replicates: [], holdout_score: 987, holdout_error: "x", holdout_cpu_s: 1 }];
  expect(JSON.stringify(blinded({ ...leader, trials, is_selected: true }))).not.toMatch(
    /holdout|987|"is_selected":true/,
  );
});

const rules = { direction: 1, firstSeed: 1, minImprovement: 0, maxRepeats: 12 } as const;
const side = (known: number[], score: (seed: number) => number | null) => ({
  known,
  measure: async (seed: number) => score(seed),
});

test("noise seldom passes as a gain, and a real gain nearly always does", async () => {
  const random = seededRandom(1);
  const noise = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const share = async (gain: number) => {
    let accepted = 0;
    for (let turn = 0; turn < 2000; turn++) {
      accepted += Number(
        (
          await contest(
            side([9], () => gain + noise()),
            side([0], noise),
            rules,
          )
        ).accepted,
      );
    }
    return accepted / 2000;
  };
  expect(await share(0)).toBeLessThan(0.05);
  expect(await share(3)).toBeGreaterThan(0.95);
});

test("a drift that favours whoever goes first, or last, is no gain", async () => {
  for (const slope of [1, -1]) {
    let clock = 100;
    const timing = () => (clock += slope);
    expect((await contest(side([500], timing), side([100], timing), rules)).accepted).toBe(false);
  }
});

test("a steady challenger pays one repeat, unless the incumbent is noisy; one that fails is refused", async () => {
  expect(
    await contest(
      side([2], () => 2),
      side([1, 1], () => 1),
      rules,
    ),
  ).toMatchObject({ accepted: true, scores: [2], incumbent_scores: [] });
  expect(
    await contest(
      side([2], () => 2),
      side([1, 0], () => 3),
      rules,
    ),
  ).toMatchObject({ accepted: false, incumbent_scores: [3, 3, 3] });
  expect(
    await contest(
      side([2], (seed) => (seed < 3 ? 9 : null)),
      side([1], () => 1),
      rules,
    ),
  ).toMatchObject({ accepted: false, gain: null });
  expect(
    (
      await contest(
        side([2], () => 2),
        side([1], () => 1),
        { ...rules, minImprovement: 1 },
      )
    ).accepted,
  ).toBe(false);
});

test("mutated params always differ, and stay within what was declared", () => {
  const space: ParamSpace = {
    rate: { type: "float", low: 1e-4, high: 1, log: true, default: 1 },
    size: { type: "int", low: 0, high: 10, step: 5, default: 0 },
    kind: { type: "categorical", choices: ["a", "b"], default: "a" },
  };
  for (let seed = 0; seed < 300; seed++) {
    const changes = Object.entries(perturbParams(space, seededRandom(seed)));
    expect(changes.length).toBeGreaterThan(0);
    expect(
      changes.filter(([name, value]) => !space[name] || !admits(space[name], value) || value === space[name].default),
    ).toEqual([]);
  }
});

test("mutated source still runs, with its names, strings and comments as they were", () => {
  const source = 'const x2 = -0.5; // 7\nconst y = 3 -x2*1e-3 -2;\n["v1.5 42", 0x10, y]';
  for (let seed = 0; seed < 300; seed++) {
    const changed = perturbConstants(source, "a.js", seededRandom(seed))?.source as string;
    expect(changed).not.toBe(source);
    expect(changed).toMatch(/^const x2 = \S+; \/\/ 7\n/);
    expect(new Function(changed.replace("[", "return ["))()).toEqual(["v1.5 42", 16, expect.any(Number)]);
  }
  expect(perturbConstants("print(x1)  # 5", "a.py", seededRandom(1))).toBeUndefined();
});
