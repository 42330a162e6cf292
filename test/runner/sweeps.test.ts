import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testWith } from "../support/needs";
import { executable, printing, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const GRID = ["--grid", "a=1,2,3", "--replicates", "2"];
const PARAMS = "params: {a: 1, tag: x}";
const slots = (box: Sandbox, phase = "completed") =>
  box
    .stored()
    .map((run) => run.record())
    .filter((record) => record.phase === phase)
    .map(({ params, seed }) => `${params.a}/${seed}`)
    .sort();
const ALL = ["1/1", "1/2", "2/1", "2/2", "3/1", "3/2"];

test("a grid runs every combination on the same seeds, from source frozen once", async () => {
  const box = new Sandbox();
  box.experiment("e", 'cat note.txt; echo edited > "$TRIALBOOK_EXPERIMENT_DIR/note.txt"', PARAMS, {
    "note.txt": "original\n",
  });
  await box.ok(["run", "e", "--grid", "a=1, 1.0, 2", "--grid", 'tag=["x,y", "007"]', "--replicates", "2"]);
  const seen = box
    .stored()
    .map((run) => [run.record().params.a, run.record().params.tag, run.record().seed, ...run.lines()].join(" "));
  expect(seen).toEqual(
    [1, 2].flatMap((seed) => ["1 x,y", "1 007", "2 x,y", "2 007"].map((params) => `${params} ${seed} original`)),
  );
});

test.each([
  [["--grid", "a=1,two,3"], 'param "a" must be a number, not "two"'],
  [["--grid", "a=1,,3"], "has an empty value"],
  [["--grid", "a=[]"], "no values"],
  [["--grid", "b=1"], 'unknown param "b"'],
  [["--grid", "a=1,2", "--set", "a=3"], "both set and in the grid"],
  [["--grid", "a=1,2", "--replicates", "501"], "pass --yes"],
  [["--gpus", "0,0"], "each GPU once"],
  [["--max-cost", "0"], "above zero"],
])("%p refuses the whole sweep", async (args, message) => {
  const box = new Sandbox();
  box.experiment("e", ":", PARAMS);
  expect(await box.cli(["run", "e", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(box.home)).toBe(false);
});

test("a sweep killed halfway finishes by the same command, with exactly n completed runs for each condition", async () => {
  const box = new Sandbox();
  const hang = '[ $ADB_SEED = 2 ] && [ ! -e "$TRIALBOOK_PROJECT_DIR/go" ] && { touch saved; echo hanging; sleep 999; }';
  box.experiment("e", `cd "$TRIALBOOK_CHECKPOINT_DIR"; ls; ${hang}; :`, PARAMS);
  const command = ["run", "e", ...GRID, "--ensure", "--jobs", "2"];
  const first = box.start(command);
  await until(() => box.stored().filter((run) => run.lines().includes("hanging")).length === 2);
  expect((await box.ok(command)).stdout).toBe("Nothing to do: 6 of 6 runs completed or live.\n");
  first.child.kill("SIGKILL");
  await first.done;
  const killed = box
    .stored()
    .slice(3)
    .map(({ id }) => id);

  box.write({ go: "" });
  await box.ok(command);
  expect(slots(box)).toEqual(ALL);
  const retries = box
    .stored()
    .slice(5)
    .map((run) => [run.record().previous_attempt, run.lines()]);
  expect(retries).toEqual([
    [killed[0], ["saved"]],
    [killed[1], ["saved"]],
    [undefined, []],
  ]);

  const batches = readdirSync(join(box.home, "batches"));
  await box.ok(command);
  expect(readdirSync(join(box.home, "batches"))).toEqual(batches);
  await box.ok([...command, "--grid", "a=4"]);
  expect(slots(box)).toEqual([...ALL, "4/1", "4/2"]);
});

test("--on slurm with no sbatch says so and writes nothing", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const refused = await box.cli(["run", "e", "--on", "slurm"], { env: { PATH: box.root } });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("sbatch: command not found") });
  expect((await box.cli(["run", "e", "--partition", "gpu"])).stderr).toContain("Add --on slurm");
  expect(existsSync(box.home)).toBe(false);
});

test("ensures that race run each replicate once", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", PARAMS);
  await Promise.all([1, 2, 3, 4].map(() => box.ok(["run", "e", ...GRID, "--ensure"])));
  expect(slots(box)).toEqual(ALL);
});

test("--ensure waits five minutes before it gives up on a runner elsewhere, and refuses a plain experiment", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const run = await box.run("e");
  const path = join(run.dir, "run.json");
  writeFileSync(
    path,
    JSON.stringify({ ...run.record(), phase: "running", owner: { ...run.record().owner, host: "elsewhere" } }),
  );
  const missingAfter = async (seconds: number) => {
    utimesSync(path, new Date(), new Date(Date.now() - seconds * 1000));
    return (await box.json(["run", "e", "--ensure", "--dry-run"])).runs.length;
  };
  expect([await missingAfter(240), await missingAfter(301)]).toEqual([0, 1]);
  box.experiment("plain", ":", null);
  expect(await box.cli(["run", "plain", "--ensure"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not frozen"),
  });
});

testWith("script")("after an edit, --ensure names the files and asks, and --resume keeps to the old code", async () => {
  const box = new Sandbox();
  const dir = box.experiment(
    "e",
    'cat v.txt; [ $TRIALBOOK_PARAM_A != 3 ] || [ -e "$TRIALBOOK_PROJECT_DIR/go" ]',
    PARAMS,
    { "v.txt": "old\n" },
  );
  const { batch } = (await box.run("e", [...GRID, "--ensure"])).record();
  box.write({ "v.txt": "new\n", "extra.py": "" }, dir);
  box.write({ go: "" });

  const refused = await box.cli(["run", "e", ...GRID, "--ensure"]);
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(
    /since 4 of these 6 runs completed:\n {2}added extra\.py\n {2}changed v\.txt\n.*--resume[\s\S]*--yes/,
  );
  await box.ok(["run", "--resume", batch.slice(0, 12)]);
  expect(slots(box)).toEqual(ALL);
  expect(new Set(box.stored().flatMap((run) => run.lines()))).toEqual(new Set(["old"]));

  const answer = (stdin: string) =>
    box.spawn(["script", "-qec", `${executable} run e ${GRID.join(" ")} --ensure`, "/dev/null"], { stdin }).done;
  expect([(await answer("n\n")).code, box.stored().length]).toEqual([1, 8]);
  const agreed = await answer("y\n");
  expect([agreed.code, box.stored().length]).toEqual([0, 14]);
});

test("Ctrl-C stops the batch, not only the runs in progress", async () => {
  const box = new Sandbox();
  box.experiment("e", "echo ready; sleep 999", PARAMS);
  const runner = box.start(["run", "e", ...GRID, "--jobs", "2"]);
  await until(() => box.stored().filter((run) => run.lines().length > 0).length === 2);
  runner.child.kill("SIGINT");
  expect(await runner.done).toMatchObject({ code: 1, stdout: expect.stringContaining("2 interrupted, 4 not started") });
});

test("no two jobs share a GPU, even across commands", async () => {
  const box = new Sandbox();
  const mine = '"$TRIALBOOK_PROJECT_DIR/gpu-$CUDA_VISIBLE_DEVICES"';
  box.experiment("e", `mkdir ${mine} || exit 9; ${waitingFor("go")}; rmdir ${mine}`, PARAMS);
  const runners = ["1", "2"].map((a) =>
    box.start(["run", "e", "--set", `a=${a}`, "--replicates", "3", "--gpus", "0,1", "--jobs", "4"]),
  );
  await until(
    async () =>
      (await box.json(["runs"])).runs
        .map(({ state }) => state[0])
        .sort()
        .join("") === "qqqqrr",
  );
  box.write({ go: "" });
  expect((await Promise.all(runners.map(({ done }) => done))).map(({ code }) => code)).toEqual([0, 0]);
  expect(new Set(box.stored().map((run) => run.record().gpu))).toEqual(new Set(["0", "1"]));
});

test("a GPU that fails every job is set aside with the reason, and --ensure runs only what is missing", async () => {
  const box = new Sandbox();
  box.experiment(
    "e",
    `[ $CUDA_VISIBLE_DEVICES = 1 ] && { echo "device lost" >&2; exit 1; }; ${waitingFor("go")}`,
    PARAMS,
  );
  const runner = box.start(["run", "e", ...GRID, "--ensure", "--gpus", "0,1", "--quiet"]);
  await until(() => /GPU 1 is set aside after 3 fast failures.*exit code 1: device lost/.test(runner.output.stderr));
  box.write({ go: "" });
  expect((await runner.done).stdout).toContain("3 failed, 3 completed");
  await box.ok(["run", "e", ...GRID, "--ensure", "--gpus", "0"]);
  expect([slots(box), box.stored().length]).toEqual([ALL, 9]);

  box.experiment("broken", "exit 1");
  expect((await box.cli(["run", "broken", "--replicates", "10", "--gpus", "0,1"])).stdout).toContain(
    "10 runs: 10 failed",
  );
});

test("--max-cost ends the batch, stops a run that overspends, and holds over a resume until it is raised", async () => {
  const box = new Sandbox();
  const call = (cost_usd: number) => printing({ type: "llm.call", model: "m", request: { messages: [] }, cost_usd });
  box.experiment("e", call(0.1));
  const capped = await box.run("e", ["--replicates", "5", "--max-cost", "0.3"]);
  expect([capped.code, box.stored().length]).toEqual([1, 3]);
  expect(capped.stderr).toContain("reached --max-cost: $0.3 spent of $0.3");
  const resume = ["run", "--resume", capped.record().batch];
  expect([(await box.cli(resume)).code, box.stored().length]).toEqual([1, 3]);
  expect([(await box.cli([...resume, "--max-cost", "0.5"])).code, box.stored().length]).toEqual([0, 5]);

  box.experiment("greedy", `${call(5)}\nsleep 999`);
  expect((await box.run("greedy", ["--max-cost", "1"])).record()).toMatchObject({ phase: "interrupted", cost_usd: 5 });
});

test("--dry-run estimates the time from earlier runs, over the jobs at once", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", PARAMS);
  const estimate = async (...args: string[]) =>
    (await box.json(["run", "e", ...GRID, "--dry-run", ...args])).estimated_s;
  expect(await estimate()).toBeNull();
  await box.ok(["run", "e", "--grid", "a=1,2"]);
  for (const [index, run] of box.stored().entries()) {
    writeFileSync(join(run.dir, "run.json"), JSON.stringify({ ...run.record(), duration_s: [10, 30][index] }));
  }
  expect([await estimate(), await estimate("--jobs", "6"), await estimate("--ensure")]).toEqual([120, 30, 80]);
});

testWith("script")("a terminal gets a progress bar with the time left", async () => {
  const box = new Sandbox();
  box.experiment("e", `[ $ADB_SEED = 1 ] || ${waitingFor("go")}`);
  const terminal = box.spawn(["script", "-qec", `${executable} run e --replicates 4`, "/dev/null"]);
  await until(() => /█{5}░{15} 1\/4, \w+ left/.test(terminal.output.stdout));
  box.write({ go: "" });
  expect((await terminal.done).code).toBe(0);
});

test("rerun repeats the frozen code, params and seed, says whether the metrics held, and refuses a changed input", async () => {
  const box = new Sandbox();
  box.write({ "data.txt": "5", "drift.txt": "1" });
  const script =
    '"$TRIALBOOK" emit metric m $(( $(cat data.txt) * ADB_SEED + TRIALBOOK_PARAM_A )); "$TRIALBOOK" emit metric d $(cat "$TRIALBOOK_PROJECT_DIR/drift.txt")';
  const dir = box.experiment("e", script, `${PARAMS}\ninputs: [data.txt]`);
  const { id } = await box.run("e", ["--seed", "7", "--set", "a=2"]);
  rmSync(dir, { recursive: true });
  expect((await box.ok(["rerun", id], { cwd: box.root })).stdout).toContain("The metrics are the same");
  expect(JSON.parse(readFileSync(join(box.stored()[1].dir, "run.json"), "utf8"))).toMatchObject({
    seed: 7,
    metrics: { m: { last: 37 } },
  });

  box.write({ "drift.txt": "2" });
  expect(await box.json(["rerun", id])).toMatchObject({
    same: false,
    differences: [{ name: "d", before: 1, after: 2 }],
  });
  box.write({ "data.txt": "6" });
  expect(await box.cli(["rerun", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("data.txt has changed"),
  });
  box.experiment("plain", ":", null);
  expect((await box.cli(["rerun", (await box.run("plain")).id])).stderr).toContain("without frozen source");
  expect(box.stored()).toHaveLength(4);
});

test("after an edit, --ensure names the batch that is unfinished, though a later one completed a run", async () => {
  const box = new Sandbox();
  box.experiment("e", "[ $ADB_SEED != 3 ]");
  const ensure = ["run", "e", "--replicates", "3", "--ensure"];
  await box.cli(ensure);
  const { run, batch } = box.stored()[0].record();
  await box.ok(["rerun", run]);
  box.experiment("e", ":");
  expect((await box.cli(ensure)).stderr).toContain(`--resume ${batch.slice(0, 12)}`);
});
