// Recording from a stream of events, by the command and by the Python module.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { blocksOf, followPage, root } from "../support/guides";
import { testWith } from "../support/needs";
import { executable, Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

const line = (event: object) => `${JSON.stringify(event)}\n`;
const LOSS = line({ type: "metric", name: "loss", value: 0.5, step: 1 });
const pythonTest = testWith("python3", "git");

function withClient() {
  const box = new Sandbox();
  Object.assign(box.env, {
    TRIALBOOK: executable,
    PYTHONPATH: join(root, "clients/python"),
    PYTHONDONTWRITEBYTECODE: "1",
  });
  const start = (code: string) => {
    box.write({ "train.py": `import os, sys, time, json, trialbook\n${code}\n` });
    return box.spawn(["python3", "train.py"]);
  };
  return { box, start, python: (code: string) => start(code).done };
}

test("record makes one run of its stdin, and prints its id", async () => {
  const box = new Sandbox();
  const { stdout } = await followPage(box, "docs/python.md");
  expect(await box.json(["show", stdout.trim()])).toMatchObject({
    state: "completed",
    experiment: "toy",
    params: { lr: 0.1 },
    seed: 3,
    metrics: { loss: 0.25 },
  });
});

test.each([
  [[], line({ type: "run.end", phase: "failed", reason: "diverged" }), "failed", "diverged"],
  [[], line({ type: "run.end", state: "failed", reason: "diverged" }), "failed", "diverged"],
  [[], line({ type: "run.end", phase: "done" }), "failed", "none of completed, failed, interrupted"],
  [["--until-end"], "", "interrupted", "ended without finishing it"],
])("record %p with %p ends as %s", async (flags, last, phase, reason) => {
  const box = new Sandbox();
  const { code, stderr } = await box.cli(["record", ...flags], { stdin: LOSS + last });
  expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
  expect(box.stored()[0]?.record()).toMatchObject({ phase, experiment: "project", metrics: { loss: { last: 0.5 } } });
});

test("runs that name no seed all count, and a torn event is said", async () => {
  const box = new Sandbox();
  await box.ok(["record"], { stdin: LOSS });
  const { stderr } = await box.ok(["record"], { stdin: `${LOSS}{"type": "metric", "name": "lo` });
  expect(stderr).toContain("1 event torn");
  expect((await box.json(["compare"])).conditions[0].n).toBe(2);
});

test("exec --seed gives the command that seed", async () => {
  const box = new Sandbox();
  const { stdout } = await box.ok(["exec", "--seed", "42", "--", "sh", "-c", "echo $ADB_SEED"]);
  expect([stdout, box.stored()[0]?.record().seed]).toEqual(["42\n", 42]);
});

pythonTest("the manual's loop gives a verdict, even if the script is edited meanwhile", async () => {
  const { python } = withClient();
  const loop = `${blocksOf("docs/python.md", "python")[0]}        open(__file__, "a").write("# edited\\n")`;
  const { stdout, stderr } = await python(`${loop}
verdict = trialbook.compare("toy", metric=["loss"], goal="min")
print(json.dumps([verdict, trialbook.runs("seed = 2")[0], trialbook.history("loss", "seed = 0")[:2]]))`);
  expect(stderr).toBe("");
  const [verdict, run, points] = JSON.parse(stdout);
  expect(verdict).toMatchObject({ outcome: "winner", conditions: [{ params: { lr: 0.3 }, n: 3 }, { n: 3 }] });
  expect([run["params.lr"], run["metrics.loss"]]).toEqual([0.3, expect.closeTo(0.7 ** 19 + 0.02, 12)]);
  expect(points).toMatchObject([
    { step: 0, value: 1 },
    { step: 1, value: 0.9 },
  ]);
});

pythonTest("a run that cannot be read is named in a warning", async () => {
  const { box, python } = withClient();
  const [whole, damaged] = [plant(box), plant(box)];
  box.write({ "run.json": "{" }, damaged.dir);
  const { stdout, stderr } = await python(`print(*[run["id"] for run in trialbook.runs()])`);
  expect(stdout).toBe(`${whole.id}\n`);
  expect(stderr).toContain(`train.py:2: UserWarning: problem: cannot read ${damaged.dir}/run.json`);
});

pythonTest("params and values keep their types", async () => {
  const { box, python } = withClient();
  const { stdout, stderr } = await python(`
params = {"seed": 7, "rate": 1.0, "at": "@home", "digits": "12", "model": {"depth": 3}, "prompt": "é" * 100_000}
with trialbook.start_run("typed", params) as run:
    run.log({"val": {"loss": float("nan")}, "ok": True})
print(trialbook.runs()[0]["metrics.val/loss"].hex(), trialbook.history(["val/loss"])[0]["value"].hex())`);
  expect([stdout, stderr]).toEqual(["nan nan\n", ""]);
  const { seed, params, float_params } = box.stored()[0]?.record() ?? {};
  expect([seed, float_params]).toEqual([7, ["rate"]]);
  expect(params).toEqual({ rate: 1, at: "@home", digits: "12", model: { depth: 3 }, prompt: "é".repeat(100_000) });
});

pythonTest("an exception fails the run, with or without a block", async () => {
  const { box, python } = withClient();
  await python(`with trialbook.start_run("a") as run: run.log({"loss": [1, 2]})`);
  await python(`run = trialbook.start_run("a"); 1 / 0`);
  expect(box.stored().map((run) => [run.record().phase, run.record().reason])).toEqual([
    ["failed", expect.stringContaining("TypeError: loss must be one number")],
    ["failed", "ZeroDivisionError: division by zero"],
  ]);
});

pythonTest(
  "a program that is killed leaves an interrupted run with all that it logged, though its worker lives",
  async () => {
    const { box, start } = withClient();
    start(`run = trialbook.start_run("a")
for step in range(5000): run.log({"loss": step}, step)
if os.fork() == 0:
    while os.path.exists("train.py"): time.sleep(0.05)
    os._exit(0)
os.kill(os.getpid(), 9)`);
    const record = await until(() =>
      box
        .stored()
        .find((run) => run.record().finished_at)
        ?.record(),
    );
    expect(record).toMatchObject({ phase: "interrupted", metrics: { loss: { last: 4999, count: 5000 } } });
  },
);

pythonTest("stopping a run raises in the program, and so does a refusal", async () => {
  const { box, start, python } = withClient();
  const { output, done } = start(`with trialbook.start_run("a") as run:
    print(run.id, flush=True)
    while True: run.log({"loss": 1}); time.sleep(0.02)`);
  await box.ok(["stop", await until(() => output.stdout.trim())]);
  expect((await done).stderr).toContain("TrialbookError: the run ended as interrupted: stopped on request");
  expect((await python(`trialbook.start_run("../a")`)).stderr).toContain('"../a" is not a name');
});

pythonTest("inside a workload it logs to that run, also after an open line", async () => {
  const { box } = withClient();
  box.write({
    "train.py": `import trialbook
with trialbook.start_run("ignored", {"lr": 0.1}) as run:
    print("epoch 1", end=" ")
    run.log({"loss": 0.5})`,
  });
  await box.ok(["exec", "--", "python3", "train.py"]);
  const [run, ...others] = box.stored();
  expect([others, run?.lines()]).toEqual([[], ["epoch 1 "]]);
  expect(run?.record()).toMatchObject({ logged_params: { lr: 0.1 }, metrics: { loss: { last: 0.5 } } });
});

pythonTest("inside a workload a failure fails the run, until the same work completes", async () => {
  const { box } = withClient();
  const endingAfter = async (lr: number) => {
    box.write({
      "train.py": `import trialbook
trialbook.start_run("a", {"lr": 1}).finish("failed", "out of memory")
trialbook.start_run("a", {"lr": ${lr}}).finish()`,
    });
    const { code } = await box.cli(["exec", "--", "python3", "train.py"]);
    const { phase, reason } = box.stored().at(-1)?.record() ?? {};
    return [code, phase, reason];
  };
  expect(await endingAfter(2)).toEqual([1, "failed", "out of memory"]);
  expect(await endingAfter(1)).toEqual([0, "completed", null]);
});

pythonTest("a notebook's outputs are no part of its source, and its code is", async () => {
  const box = new Sandbox();
  const sourceWith = async (code: string, printed: string) => {
    const cells = [{ cell_type: "code", source: [code], outputs: [{ text: printed }] }];
    box.write({ "lab.ipynb": JSON.stringify({ cells }) });
    await box.ok(["record", "--script", "lab.ipynb"]);
    return box.stored().at(-1)?.record().source;
  };
  const git = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first";
  for (const before of ["true", git]) {
    await sourceWith("x = 1", "");
    await box.spawn(["sh", "-c", before]).done;
    const first = await sourceWith("x = 1", "");
    expect([await sourceWith("x = 1", "later"), (await sourceWith("x = 2", "")) === first]).toEqual([first, false]);
  }
});

pythonTest("a signal's handler can log while the script is logging", async () => {
  const { box, python } = withClient();
  const { code } = await python(`import signal
with trialbook.start_run("toy") as run:
    def save(*_):
        run.log({"saved": 1})
        sys.exit(0)
    signal.signal(signal.SIGALRM, save)
    write = os.write
    def interrupted_write(descriptor, data):
        os.write = write
        signal.raise_signal(signal.SIGALRM)
    os.write = interrupted_write
    run.log({"loss": 1})`);
  expect(code).toBe(0);
  expect(box.stored()[0]?.record()).toMatchObject({ phase: "completed", metrics: { saved: { last: 1 } } });
});

pythonTest("a worker that is forked while a thread is logging can log", async () => {
  const { box, python } = withClient();
  await python(`import multiprocessing, threading
with trialbook.start_run("toy") as run:
    write, writing, forked = os.write, threading.Event(), threading.Event()
    def slow_write(descriptor, data):
        os.write = write
        writing.set()
        forked.wait()
        return write(descriptor, data)
    os.write = slow_write
    thread = threading.Thread(target=run.log, args=({"thread": 1},))
    thread.start()
    writing.wait()
    worker = multiprocessing.get_context("fork").Process(target=run.log, args=({"worker": 2},), daemon=True)
    worker.start()
    forked.set()
    thread.join()
    worker.join(5)`);
  expect(box.stored()[0]?.record().metrics).toMatchObject({ thread: { last: 1 }, worker: { last: 2 } });
});

pythonTest("inside a workload it refuses to log into a file, where no runner would see it", async () => {
  const { box } = withClient();
  box.write({ "train.py": 'import trialbook\ntrialbook.start_run("e").log({"loss": 0.5})' });
  for (const place of ["train.log", "/dev/null"]) {
    const { code, stderr } = await box.cli(["exec", "--", "sh", "-c", `python3 train.py > ${place}`]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("| tee")]);
  }
  await box.ok(["exec", "--", "sh", "-c", "python3 train.py | tee train.log"]);
  expect(box.stored().at(-1).record().metrics.loss.last).toBe(0.5);
});

pythonTest("a set is a param in one order, and an exit with an empty message fails the run", async () => {
  const { box, python } = withClient();
  await python('with trialbook.start_run("e", {"parts": set("dbcafe")}): raise SystemExit("")');
  expect(box.stored()[0].record()).toMatchObject({ phase: "failed", params: { parts: [..."abcdef"] } });
});
