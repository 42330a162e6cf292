import { expect, test } from "bun:test";
import { split } from "shlex";
import { testWith } from "../support/needs";
import { noisyScore, scoring } from "../support/races";
import { expectDescribed } from "../support/replies";
import { commitAll } from "../support/repository";
import { Sandbox, waitingFor } from "../support/sandbox";
import { BOWL_SPACE, bowlExperiment, trueLoss, tuneBowl } from "../support/tunings";
import { until } from "../support/until";

const records = (box: Sandbox) => box.stored().map((run) => run.record());
const completed = (box: Sandbox) => records(box).filter(({ phase }) => phase === "completed");
const course = (runs) => runs.map(({ params, seed }) => [params, seed]);

test("it finds good params, measures them on seeds that chose nothing, and gives the command that runs them", async () => {
  const box = new Sandbox();
  bowlExperiment(box);
  const { best, gain, comparison, command, importance, edges } = await box.json(tuneBowl(36, "--jobs", "2"));
  const runs = records(box);
  const explored = runs.slice(0, 24);
  expect(runs.length).toBeLessThanOrEqual(36);
  expect(new Set(explored.map(({ condition }) => condition)).size).toBe(24);
  expect(trueLoss(best.params)).toBeLessThan(0.02);

  const fresh = runs.slice(24).filter(({ condition }) => condition === best.condition);
  expect(Math.min(...fresh.map(({ seed }) => seed))).toBeGreaterThan(Math.max(...explored.map(({ seed }) => seed)));
  expect([best.n, fresh.length]).toEqual([8, 8]);
  expect(best.mean).toBeCloseTo(fresh.reduce((sum, { summary }) => sum + summary.loss, 0) / 8, 10);
  expect([best.ci95[0] < trueLoss(best.params), trueLoss(best.params) < best.ci95[1]]).toEqual([true, true]);
  const defaults = comparison.conditions.find(({ condition }) => condition === comparison.baseline);
  expect(defaults.params).toEqual({ x: 0.1, rate: 0.001, kind: "a", spare: 1 });
  expect(gain).toMatchObject({ outcome: "better", difference: expect.closeTo(best.mean - defaults.mean, 1) });
  expect([Object.keys(importance), edges]).toEqual([["x", "rate", "kind"], []]);

  await box.ok(split(command).slice(1));
  expect(records(box).at(-1).condition).toBe(best.condition);
});

testWith("git")(
  "it says in words what it found at a revision, and that the best lies at the end of a range",
  async () => {
    const box = new Sandbox();
    bowlExperiment(box);
    const commit = await commitAll(box);
    box.write({ "experiments/bowl/run.sh": "#!/bin/sh\nexit 1\n" });
    const { stdout } = await box.ok("tune bowl --space x=0..0.5 --set kind=b --max-runs 16 --rev HEAD".split(" "));
    expect(stdout).toMatch(/Best: x=0\.(5|49\d*)\nloss 0\.\d+, 95% interval \[.*\], over 4 fresh seeds\./);
    expect(stdout).toMatch(
      /The defaults give 0\.4\d+\. On the same seeds the difference is -0\.3\d+ \[.*\], a real gain\./,
    );
    expect(stdout).toContain("The best x is at the high end of its range");
    expect(stdout).toMatch(new RegExp(`To run them: trialbook run bowl --rev ${commit} --set kind=b --set x=0[.][45]`));
    expect((await box.ok(["show", records(box)[0].batch])).stdout).toContain(stdout.slice(stdout.indexOf("Best:")));
  },
);

test("after SIGKILL, with its code edited, a resume makes the very runs that the same seed makes undisturbed", async () => {
  const [calm, box] = [new Sandbox(), new Sandbox()];
  const before = `[ "$ADB_SEED" != 9 ] || { echo held; ${waitingFor("go")}; }`;
  for (const each of [calm, box]) bowlExperiment(each, { before });
  calm.write({ go: "" });
  const undisturbed = calm.json(tuneBowl(20, "--seed", "3"));
  const { child } = box.start(tuneBowl(20, "--seed", "3"));
  const held = await box.printed("held");
  child.kill("SIGKILL");
  await child.exited;
  box.write({ go: "", "experiments/bowl/run.sh": "#!/bin/sh\nexit 1\n" });
  const resumed = await box.json(["run", "--resume", held.record().batch]);
  expect(resumed.best).toEqual((await undisturbed).best);
  expect(course(completed(box))).toEqual(course(completed(calm)));
});

test("it learns from earlier runs in its space, and from no others", async () => {
  const box = new Sandbox();
  bowlExperiment(box);
  await box.ok(["run", "bowl", "--grid", "x=0,0.2,0.4,0.6,0.8,1,1.5", "--grid", "spare=1,2", "--jobs", "2"]);
  const { stderr } = await box.ok(["tune", "bowl", "--space", "x=0..1", "--max-runs", "10"]);
  expect(stderr).toContain("learning from 6 earlier runs");
  const [defaults, proposed] = records(box).slice(14);
  expect([defaults.params.x, defaults.seed]).toEqual([0.1, 2]);
  expect(proposed.params.x).toBeWithin(0.65, 0.75);
  expect(stderr).toContain("exploring is over after 2 runs");
});

test("params that crash or give NaN are left behind, and the best is measured though the defaults fail", async () => {
  const box = new Sandbox();
  const before = `case $TRIALBOOK_PARAM_X in 0|0.0|0.[01]*|*e-*) exit 3;; 0.[23]*) echo loss=nan; exit;; esac`;
  bowlExperiment(box, { before });
  const { best, gain } = await box.json(["tune", "bowl", "--space", "x=0..1", "--max-runs", "24"]);
  expect(
    records(box)
      .slice(6, 16)
      .filter(({ params }) => params.x < 0.4).length,
  ).toBeLessThan(3);
  expect([Math.abs(best.params.x - 0.7) < 0.1, best.n >= 4, gain.outcome]).toEqual([true, true, "untested"]);
});

test("a best that diverges on some fresh seeds has no gain until it beats the defaults with those held against it", async () => {
  const box = new Sandbox();
  const diverging = `[ $TRIALBOOK_PARAM_X != 1 ] && [ $((ADB_SEED % 3)) = 0 ] && exit 1\n${noisyScore("$TRIALBOOK_PARAM_X")}`;
  box.experiment("e", diverging, "params: {x: 1}\nresults: {score: max}");
  const { gain, comparison } = await box.json(["tune", "e", "--space", "x=1,9", "--max-runs", "30", "--seed", "1"]);
  expect([comparison.outcome, gain.ci95[0] > 0, gain.outcome]).toEqual(["undecided", true, "none"]);
});

test("--stop-early prunes hopeless runs, which are not lost, compared or raced", async () => {
  const box = new Sandbox();
  bowlExperiment(box, { steps: 16 });
  const { best, batch, comparison } = await box.json(tuneBowl(24, "--stop-early"));
  const { runs } = await box.json(["runs", "--where", "state = 'pruned'"]);
  const pruned = records(box).filter(({ phase }) => phase !== "completed");
  expect(pruned.length).toBeGreaterThan(3);
  expect(runs.map(({ id }) => id).sort()).toEqual(pruned.map(({ run }) => run));
  expect(pruned[0]).toMatchObject({
    phase: "interrupted",
    reason: expect.stringMatching(/^stopped early: after 1 value of loss/),
  });
  expect([best.n, comparison.conditions.flatMap(({ lost_seeds }) => lost_seeds)]).toEqual([6, []]);
  expect((await box.json(["wait", batch])).ok).toBe(true);
  const whole = await box.json(["compare", "bowl"]);
  expect(whole.conditions.every(({ n }) => n > 0)).toBe(true);
  expect(whole.notes.join()).toContain(`${pruned.length} runs that a tuning stopped early`);
});

test("a budget ends the exploring in time for the race", async () => {
  const box = new Sandbox();
  bowlExperiment(box, { before: "sleep 0.05" });
  const { best } = await box.json(["tune", "bowl", ...BOWL_SPACE, "--budget", "2s", "--jobs", "4"]);
  const starts = records(box).map(({ started_at }) => Date.parse(started_at));
  expect(Math.max(...starts) - Math.min(...starts)).toBeLessThan(3000);
  expect(best.params).toBeDefined();
});

test("the API starts a tuning from a sweep's kinds of param, and gives what the command does", async () => {
  const box = new Sandbox();
  const script = scoring(`$(grep -c '"depth": *3[,}]' "$TRIALBOOK_PARAMS")`);
  box.experiment("e", script, "params:\n  model: {default: {depth: 1, wide: true}}\n  size: {type: int}");
  const server = await box.serve();
  const body = { experiment: "e", space: ["model.depth=1..3", "size=4,8"], metric: "score", goal: "max", max_runs: 14 };
  const started = await server.post("/api/v1/tunings", body);
  const { batch } = await started.json();
  expect(started.status).toBe(202);
  await until(async () => (await server.api(`/batches/${batch}`)).state === "completed");
  await expectDescribed(server, `/api/v1/tunings/${batch}`);
  const result = await server.api(`/tunings/${batch}`);
  expect(result).toMatchObject({ best: { params: { model: { depth: 3, wide: true } }, mean: 1 }, gain: null });
  expect((await box.json(["show", batch])).tuning).toEqual(result);
});

test.each([
  ["a metric that no run reports", "", ["--metric", "acuracy"], 3, /without reporting "acuracy"; they report loss/],
  ["a workload that always fails", "echo 'ImportError: no torch' >&2; exit 1", [], 12, /none of 12 runs.*no torch/],
])("%s ends the batch early, with the cause", async (_, before, flags, count, cause) => {
  const box = new Sandbox();
  bowlExperiment(box, { before });
  const { code, stderr } = await box.cli(tuneBowl(60, "--quiet", ...flags));
  expect([code, stderr, records(box).length]).toEqual([1, expect.stringMatching(cause), count]);
});

test("bad input is refused before any run", async () => {
  const box = new Sandbox();
  bowlExperiment(box);
  const many = Array.from({ length: 31 }, (_, at) => `p${at}`);
  box.experiment("wide", "", `params: {${many.map((name) => `${name}: 0.5`)}}`);
  const cases: [string, string][] = [
    ["bowl", "nothing to tune"],
    ["bowl --space x=", "empty range"],
    ["bowl --space x=1..1", "empty range"],
    ["bowl --space x=1..0", "min above max"],
    ["bowl --space x=0..1:log", "reaches zero"],
    ["bowl --space x=0...1", "not a range"],
    ["bowl --space kind=0..1", "not a number"],
    ["bowl --space kind=a,a", "no two values"],
    ["bowl --space rat=0..1", '"rate"'],
    ["bowl --space x=0..1 --set x=1", "given twice"],
    ["bowl --space x=0..1 --max-runs 9", "at least 10"],
    ["bowl --space x=0..1 --max-runs 10001", "to 10000"],
    ["bowl --space x=0..1 --budget 0.5s", "cannot both find params and confirm"],
    [`bowl --space x=${Array.from({ length: 1001 }, (_, at) => at)}`, "limit of 1000"],
    [`wide ${many.map((name) => `--space ${name}=0..1`).join(" ")}`, "limit of 30"],
  ];
  for (const [line, cause] of cases) {
    const { code, stderr } = await box.cli(["tune", ...line.split(" ")]);
    expect([line, code, stderr]).toEqual([line, 2, expect.stringContaining(cause)]);
  }
  expect((await box.json(["batches"])).batches).toEqual([]);
});
