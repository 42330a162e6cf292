import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scoring } from "../support/races";
import { Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

/** Starts three runs, and does `meanwhile` during the second. */
async function sweep(meanwhile: (box: Sandbox) => unknown, workload: string | null = "inputs: [data]") {
  const box = new Sandbox();
  box.write({ "data/a.csv": "1" });
  box.experiment(
    "e",
    `[ $ADB_SEED != 2 ] || { echo ready; ${waitingFor("go")}; cat "$TRIALBOOK_PARAMS"; exit; }`,
    workload,
  );
  const runner = box.start(["run", "e", "--replicates", "3"]);
  await box.printed("ready");
  await meanwhile(box);
  box.write({ go: "" });
  return { box, ...(await runner.done), phases: box.stored().map((run) => run.record().phase) };
}

test("no run starts on a changed input, and one that overlapped the change counts toward nothing", async () => {
  const { box, code, stderr, phases } = await sweep((box) => box.write({ "data/a.csv": "2" }));
  expect([code, phases]).toEqual([1, ["completed", "failed"]]);
  expect(box.stored()[1].record().reason).toBe("the input data/a.csv has changed during the run");
  expect(stderr).toContain("so no further run starts");
  box.write({ "data/a.csv": "1" });
  await box.ok(["run", "--resume", box.stored()[0].record().batch]);
  expect(box.stored().map((run) => run.record().seed)).toEqual([1, 2, 2, 3]);
});

test.each([
  ["a file that is added", "echo 2 > data/b.csv", ["completed", "failed"]],
  ["a change that is taken back", "printf 2 > data/a.csv; printf 1 > data/a.csv", ["completed", "failed", "completed"]],
  [
    "touch, and Python's cache",
    "touch data/a.csv; mkdir data/__pycache__; : > data/__pycache__/a",
    Array(3).fill("completed"),
  ],
])("during a sweep, %s", async (_name, script, phases) => {
  expect((await sweep((box) => box.spawn(["sh", "-c", script]).done)).phases).toEqual(phases);
});

test("a plain batch ends when its run.sh is edited", async () => {
  const { stderr, phases } = await sweep((box) => box.experiment("e", ":", null), null);
  expect([phases.length, stderr]).toEqual([2, expect.stringContaining("run.sh has changed since the launch")]);
});

test("a cleaner of the temporary folder fails no run", async () => {
  const { phases } = await sweep(({ env }) => {
    for (const name of readdirSync(env.TMPDIR)) rmSync(join(env.TMPDIR, name), { recursive: true });
  });
  expect(phases).toEqual(Array(3).fill("completed"));
});

test("a launch that meets clean removing its source stores it again", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const hash = (await box.run("e")).record().source.slice(-64);
  // As clean does, once it has found no batch that needs the source.
  const mark = join(box.home, "sources", `.${hash}.removing`);
  writeFileSync(mark, "");
  const launch = box.start(["run", "e"]);
  await until(() => readdirSync(join(box.home, "batches")).filter((name) => name[0] !== ".").length === 2);
  rmSync(join(box.home, "sources", hash), { recursive: true });
  rmSync(mark);
  expect((await launch.done).code).toBe(0);
});

/** Adds up the data in its checkpoint, once before it is held and once after, and so gives 2 on data of 1. */
const SUMMING = `sum="$TRIALBOOK_CHECKPOINT_DIR/sum"
[ -e "$sum" ] || { echo ready; ${waitingFor("go")}; echo $(($(cat data.csv) * 2)) > "$sum"; echo saved; ${waitingFor("end")}; }
${scoring('$(cat "$sum")')}`;

test.each(["ends", "is killed"])("a retry finds no checkpoint made on other data, by a run that %s", async (fate) => {
  const box = new Sandbox();
  box.write({ "data.csv": "1" });
  box.experiment("e", SUMMING, "inputs: [data.csv]");
  const runner = box.start(["run", "e"]);
  const spoilt = await box.printed("ready");
  box.write({ "data.csv": "50", go: "" });
  await box.printed("saved");
  if (fate === "is killed") {
    await until(() => new Bun.Glob("checkpoints/*/1/.*").scanSync({ cwd: box.home, dot: true }).next().value);
    runner.child.kill("SIGKILL");
  } else box.write({ end: "" });
  await runner.done;
  box.write({ "data.csv": "1", end: "" });
  await box.ok(["run", "--resume", spoilt.record().batch]);
  expect(box.stored()[1].record().metrics.score.last).toBe(2);
  expect(readFileSync(join(spoilt.dir, "workspace/last-checkpoint/sum"), "utf8")).toBe("100\n");
});

test("a link that gets another label is a changed input: to a sweep, a resume and a rerun", async () => {
  const label = (box: Sandbox, text: string) => box.write({ "experiments/e/workload.yaml": `links: {data: ${text}}` });
  const { box, code, phases } = await sweep((box) => label(box, "v2"), "links: {data: v1}");
  expect([code, phases]).toEqual([1, ["completed", "failed"]]);
  const { batch, run } = box.stored()[0].record();
  const refusal = { code: 1, stderr: expect.stringContaining('label of data has changed from "v1" to "v2"') };
  expect(await box.cli(["run", "--resume", batch])).toMatchObject(refusal);
  expect(await box.cli(["rerun", run])).toMatchObject(refusal);
  // A file that is being edited says nothing of the data.
  label(box, "[");
  await box.ok(["run", "--resume", batch]);
  expect(box.stored().map((run) => run.record().seed)).toEqual([1, 2, 2, 3]);
});
