import { expect, test } from "bun:test";
import { join } from "node:path";
import { attempts, noisyExperiment, noisyScore, scoring } from "../support/races";
import { Sandbox, waitingFor } from "../support/sandbox";
import { standInForSlurm } from "../support/slurm";
import { until } from "../support/until";

const sizes = ({ conditions }) => Object.fromEntries(conditions.map(({ params, n }) => [params.mean, n]));

test("a race gives seeds only to contenders, reuses stored runs, and leaves a verdict that compare repeats", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  await box.ok(["run", "noisy", "--set", "mean=0.6", "--replicates", "2"]);
  const race = await box.json(["race", "noisy", "--grid", "mean=-5,0.5,0.6"]);
  expect(race).toMatchObject({ outcome: "winner", verdict: "winner", rule: "anytime" });
  expect(race.conditions[0].params.mean).toBe(0.6);
  expect(sizes(race)[-5]).toBe(4);
  expect(sizes(race)[0.5]).toBeGreaterThan(4);
  expect(new Set(attempts(box)).size).toBe(attempts(box).length);
  expect(await box.json(["compare", "noisy"])).toMatchObject({ winner: race.winner, rule: "anytime" });

  const stored = box.stored().length;
  expect((await box.json(["race", "noisy", "--grid", "mean=-5,0.5,0.6"])).winner).toBe(race.winner);
  expect(box.stored()).toHaveLength(stored);
});

test("--top counts only seeds that chose nothing, and --max-runs ends a race undecided with exit 0", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  await box.ok(["run", "noisy", "--grid", "mean=0,0.5,0.501"]);
  const race = await box.json(["race", "noisy", "--top", "2", "--max-runs", "8", "--jobs", "3"]);
  expect([race.outcome, sizes(race)]).toEqual(["undecided", { 0.5: 4, 0.501: 4 }]);
  expect(race.conditions[0].seeds.toSorted()).toEqual(["2", "3", "4", "5"]);
  expect((await box.json(["compare"])).notes.join()).toContain("The seeds before 2 chose the conditions of a race");
  expect(await box.json(["wait", race.batch])).toMatchObject({ ok: true, total: 8, steering: { ending: "limit" } });
});

test("the race that a comparison offers goes by its metric and its seeds, and of a search takes the best", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  await box.ok(["run", "noisy", "--grid", "mean=0.5,0.501,3,4,5,6,7,8,9"]);
  const search = await box.json(["compare", "--goal", "min"]);
  expect(search).toMatchObject({ contenders: [], race: { fresh: true, goal: "min", conditions: { length: 5 } } });
  const { batch } = await box.json(["race", "noisy", "--top", "2", "--goal", "min", "--max-replicates", "4"]);
  const { race } = await box.json(["compare", "--batch", batch]);
  expect(race).toMatchObject({ fresh: false, fresh_from: 2, goal: "min" });
  const next = await (await (await box.serve()).post("/api/v1/races", { ...race, max_runs: 2 })).json();
  await box.ok(["wait", next.batch]);
  const { goal, conditions } = await box.json(["compare", "--batch", next.batch]);
  expect([goal, conditions[0].seeds]).toEqual(["min", ["2", "3", "4", "5", "6"]]);
});

test("a race shares out its GPUs, and goes on detached", async () => {
  const box = new Sandbox();
  noisyExperiment(box, "echo $CUDA_VISIBLE_DEVICES");
  const { batch } = await box.json(["race", "noisy", "--grid", "mean=0,5", "--gpus", "2,3", "--detach"]);
  expect((await box.json(["wait", batch])).steering.ending).toBe("winner");
  expect(new Set(box.stored().map((run) => run.lines()[0]))).toEqual(new Set(["2", "3"]));
});

test("a condition that keeps failing leaves with its reason, however well its other seeds did", async () => {
  const box = new Sandbox();
  noisyExperiment(
    box,
    '[ $TRIALBOOK_PARAM_MEAN != 9.0 -o $((ADB_SEED % 2)) = 0 ] || { echo "Error: diverged" >&2; exit 1; }',
  );
  const race = await box.json(["race", "noisy", "--grid", "mean=0,2,9"]);
  expect(race.conditions.map(({ params, standing }) => `${params.mean} ${standing}`)).toEqual([
    "2 contender",
    "0 beaten",
    "9 failing",
  ]);
  expect((await box.json(["show", race.batch])).notes).toEqual([expect.stringMatching(/mean=9 is out.*diverged/)]);
});

test("an unused seed ends a race after three", async () => {
  const box = new Sandbox();
  box.experiment("e", scoring("$TRIALBOOK_PARAM_X"), "params: { x: 1 }");
  const { stderr, stdout } = await box.ok(["race", "e", "--grid", "x=1,2"]);
  expect(stderr).toContain("Every seed gave the same value");
  expect(stdout).toContain("Undecided");
  expect(box.stored()).toHaveLength(6);
});

test("a metric that the first runs never report stops the race, naming those that they did", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  const { code, stderr } = await box.cli(["race", "noisy", "--grid", "mean=0,1", "--metric", "accuracy"]);
  expect([code, box.stored().length]).toEqual([1, 3]);
  expect(stderr).toContain('3 runs completed without reporting "accuracy"; they report score');
  expect((await box.cli(["wait", "latest"])).code).toBe(1);
});

test("a race that could decide nothing is refused before any run", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  const many = Array.from({ length: 201 }, (_, index) => index).join(",");
  const refusals = {
    "needs two conditions": [],
    "Allow at least 8": ["--grid", "mean=0,1", "--max-runs", "7"],
    "Allow at least 4": ["--grid", "mean=0,1", "--max-replicates", "3"],
    'Did you mean "mean"': ["--grid", "meen=0,1"],
    "from one place": ["--grid", "mean=0,1", "--top", "2"],
    "over the limit of 200": ["--grid", `mean=${many}`],
    "from 1 to 1000": ["--grid", "mean=0,1", "--max-replicates", "1001"],
  };
  for (const [message, flags] of Object.entries(refusals))
    expect(await box.cli(["race", "noisy", ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect((await box.json(["batches"])).total).toBe(0);
});

test("after SIGKILL and an edit, a resume repeats only the run that was cut short", async () => {
  const box = new Sandbox();
  noisyExperiment(box, `[ $ADB_SEED != 3 ] || { echo held; ${waitingFor("go")}; }`);
  const race = box.start(["race", "noisy", "--grid", "mean=0,5", "--on-finish", "cat >> outcome"]);
  const { batch } = (await box.printed("held")).record();
  expect((await box.cli(["run", "--resume", batch])).stderr).toContain("still running");
  race.child.kill("SIGKILL");
  await race.child.exited;
  box.write({ go: "", "experiments/noisy/run.sh": "exit 1" });
  expect((await box.ok(["run", "--resume", batch])).stdout).toContain("Winner: mean=5.");
  const completed = [1, 2, 3, 4].flatMap((seed) => [`0 ${seed} completed`, `5 ${seed} completed`]);
  expect(attempts(box)).toEqual(completed.toSpliced(4, 0, "0 3 running"));
  expect(await Bun.file(join(box.project, "outcome")).json()).toMatchObject({ steering: { ending: "winner" } });
  expect((await box.ok(["run", "--resume", batch])).stdout).toContain("has ended");
});

test("a race that is posted can be waited on and stopped, and --max-cost holds over its resumes", async () => {
  const box = new Sandbox();
  const call = `echo '{"type":"llm.call","model":"m","request":{"messages":[]},"response":{},"cost_usd":1}'`;
  noisyExperiment(box, `[ $ADB_SEED != 2 ] || { echo held; ${waitingFor("go")}; }\n${call}`);
  const server = await box.serve();
  const body = { experiment: "noisy", grid: { mean: [0, 5] }, max_cost_usd: 5 };
  const { batch } = await (await server.post("/api/v1/races", body)).json();
  await box.printed("held");
  expect((await box.cli(["wait", batch, "--timeout", "0"])).code).toBe(124);
  expect((await box.json(["stop", batch])).state).toBe("interrupted");
  box.write({ go: "" });
  expect((await box.ok(["run", "--resume", batch])).stderr).toContain("$5 spent of $5");
  expect(attempts(box).filter((run) => run.endsWith("completed"))).toHaveLength(5);
});

test("on Slurm a race goes in waves, each chosen by a job that follows the last", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  noisyExperiment(box, "[ $ADB_SEED != 1 -o $TRIALBOOK_PARAM_MEAN = 0.0 ] || exit 1");
  const flags = ["--on", "slurm", "--gpus-per-run", "1", "--on-finish", "cat >> outcome"];
  const { batch } = await box.json(["race", "noisy", "--grid", "mean=0,5", "--max-replicates", "5", ...flags]);
  expect(slurm.flags(1)).toEqual(expect.arrayContaining(["--array=0-7", "--gres=gpu:1"]));
  expect(slurm.flags(2)).toContain("--dependency=afterany:1");
  expect(slurm.flags(2)).not.toContain("--gres=gpu:1");
  for (let task = 0; task < 8; task++) await slurm.runTask(1, task);
  expect((await box.json(["show", batch])).state).toBe("running");
  await slurm.runTask(2, 0);
  expect(slurm.flags(3)).toContain("--array=0-1");
  for (const task of [0, 1]) await slurm.runTask(3, task);
  expect(await Bun.file(join(box.project, "outcome")).exists()).toBe(false);
  await slurm.runTask(4, 0);
  expect(await Bun.file(join(box.project, "outcome")).json()).toMatchObject({ state: "completed", total: 10 });
  expect((await box.json(["wait", batch])).steering.ending).toBe("limit");
});

test("--top races by the goal that chose its conditions, and a later edit leaves that verdict alone", async () => {
  const box = new Sandbox();
  const declare = (goal: string) =>
    box.experiment("noisy", noisyScore("$TRIALBOOK_PARAM_MEAN"), `params: {mean: 1}\nresults: {score: ${goal}}`);
  declare("max");
  await box.ok(["run", "noisy", "--grid", "mean=1,5,9"]);
  const lowest = await box.json(["race", "noisy", "--grid", "mean=1,5", "--metric", "min(score)"]);
  declare("min");
  const top = await box.json(["race", "noisy", "--top", "2"]);
  expect([top.goal, top.outcome, top.conditions[0].params]).toEqual(["min", "winner", { mean: 1 }]);
  expect(await box.json(["compare", "--batch", lowest.batch])).toMatchObject({ goal: "max", winner: lowest.winner });
});

test("a race and its table read a declared max(NAME) alike", async () => {
  const box = new Sandbox();
  box.experiment("noisy", noisyScore("$TRIALBOOK_PARAM_MEAN"), 'params: {mean: 1}\nresults: {"max(score)": min}');
  const { metric, outcome, conditions } = await box.json(["race", "noisy", "--grid", "mean=1,5"]);
  expect([metric, outcome, conditions[0].params]).toEqual(["max(score)", "winner", { mean: 1 }]);
  expect(await box.json(["compare", "noisy"])).toMatchObject({ metric, goal: "min", outcome });
});

/** Starts a race that has an input, and holds its first run of seed 2 until `go` is written. */
async function heldRace(first = "") {
  const box = new Sandbox();
  box.write({ "data.csv": "1" });
  noisyExperiment(box, `${first}\n[ $ADB_SEED != 2 ] || { echo held; ${waitingFor("go")}; }`);
  box.write({
    "experiments/noisy/workload.yaml": "params: { mean: 0.5 }\nresults: { score: max }\ninputs: [data.csv]",
  });
  const race = box.start(["race", "noisy", "--grid", "mean=5,0", "--json"]);
  return { box, race, batch: (await box.printed("held")).record().batch };
}

test.each(["a resume", "the race itself"])("a seed that met a changed input is made up by %s", async (by) => {
  const { box, race, batch } = await heldRace();
  box.write({ "data.csv": "2" });
  if (by === "the race itself") box.write({ "data.csv": "1" });
  box.write({ go: "" });
  let { code, stdout } = await race.done;
  expect(code).toBe(by === "a resume" ? 1 : 0);
  if (by === "a resume") {
    box.write({ "data.csv": "1" });
    ({ stdout } = await box.ok(["run", "--resume", batch, "--json"]));
  }
  expect(sizes(JSON.parse(stdout))).toEqual({ 5: 4, 0: 4 });
  expect(attempts(box).filter((run) => run.startsWith("5 2 "))).toEqual(["5 2 failed", "5 2 completed"]);
});

test("a race ends though its workload rewrites its own input", async () => {
  const { box, race } = await heldRace("sleep 0.02; printf 1 > data.csv");
  box.write({ go: "" });
  expect(await race.done).toMatchObject({ code: 1, stderr: expect.stringContaining("no run of the race gave") });
});

test("a race that failed exits with 1 again when it is resumed", async () => {
  const box = new Sandbox();
  noisyExperiment(box, "exit 1");
  expect((await box.cli(["race", "noisy", "--grid", "mean=0,5"])).code).toBe(1);
  expect((await box.cli(["run", "--resume", "latest"])).code).toBe(1);
});

test("a race shares no checkpoint with a run that a sweep has queued", async () => {
  const box = new Sandbox();
  const mean = "$TRIALBOOK_PARAM_MEAN";
  noisyExperiment(box, `echo "$TRIALBOOK_CHECKPOINT_DIR"; echo "at ${mean}"; ${waitingFor(`go${mean}`)}`);
  box.start(["run", "noisy", "--grid", "mean=0.1,0.2"]);
  await box.printed("at 0.1");
  box.start(["race", "noisy", "--grid", "mean=0.2,0.3"]);
  await box.printed("at 0.2");
  box.write({ "go0.1": "" });
  const twins = () => box.stored().filter((run) => run.lines().includes("at 0.2"));
  await until(() => twins().length === 2);
  expect(twins().map((run) => run.record().seed)).toEqual([1, 1]);
  expect(new Set(twins().map((run) => run.lines()[0])).size).toBe(2);
});

/** Queues a race whose one wave has eight tasks. */
async function raceOnSlurm() {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.write({ "data.csv": "1" });
  box.experiment("noisy", noisyScore("$TRIALBOOK_PARAM_MEAN"), "params: { mean: 0.5 }\ninputs: [data.csv]");
  const flags = ["--metric", "score", "--goal", "max", "--max-replicates", "4", "--on", "slurm"];
  const { batch } = await box.json(["race", "noisy", "--grid", "mean=0.5,0.51", ...flags]);
  return { box, slurm, batch };
}

test("on Slurm a changed input cuts a race short, and a resume makes up its seeds", async () => {
  const { box, slurm, batch } = await raceOnSlurm();
  for (let task = 0; task < 8; task++) {
    if (task === 4) box.write({ "data.csv": "2" });
    await slurm.runTask(1, task);
  }
  await slurm.runTask(2, 0);
  expect(await box.json(["show", batch])).toMatchObject({ state: "interrupted", steering: { ending: null } });
  box.write({ "data.csv": "1" });
  expect(sizes(await box.json(["run", "--resume", batch, "--on", "local"]))).toEqual({ 0.5: 4, 0.51: 4 });
});

test("a race says at its end how many of its tasks never started", async () => {
  const { box, slurm, batch } = await raceOnSlurm();
  for (let task = 0; task < 6; task++) await slurm.runTask(1, task);
  await slurm.runTask(2, 0);
  expect((await box.json(["show", batch])).steering.reason).toEndWith("Of its runs, 2 never started.");
});
