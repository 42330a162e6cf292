// What each real library wrote imports to the values that its own reader gives.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Sandbox } from "../../test/support/sandbox";
import { float, python, runPython, script, seriesOf } from "./support";

const find = (box: Sandbox, glob: string) => [...new Bun.Glob(glob).scanSync({ cwd: box.project, dot: true })].sort();
const byOrigin = (box: Sandbox, id: string) => box.stored().find((run) => run.record().origin.id === id);
const kept = (run, name: string) => readFileSync(join(run.dir, "artifacts", name), "latin1");

async function importUnchanged(box: Sandbox, path: string) {
  const contents = () => find(box, "**").map((name) => [name, Bun.hash(readFileSync(join(box.project, name)))]);
  const before = contents();
  const report = await box.json(["import", path]);
  expect([report.problems, contents()]).toEqual([[], before]);
  expect(await box.json(["import", path])).toMatchObject({ imported: 0, updated: 0, skipped: report.imported });
  return report;
}

const PHASES = { FINISHED: "completed", FAILED: "failed", KILLED: "interrupted", RUNNING: "interrupted" };

test.each([
  ["2", "file:mlruns", process.env.INTEROP_MLFLOW2_PYTHON],
  ["2", "sqlite:///mlflow.db", process.env.INTEROP_MLFLOW2_PYTHON],
  ["3", "file:mlruns", process.env.INTEROP_MLFLOW_PYTHON],
  ["3", "sqlite:///mlflow.db", process.env.INTEROP_MLFLOW_PYTHON],
])("MLflow %s at %s", async (_version, store, mlflow) => {
  const box = new Sandbox();
  const address = store.replace("file:", `file://${box.project}/`);
  const theirs = JSON.parse(await runPython(box, [mlflow, script("mlflow_write"), address]));
  expect((await importUnchanged(box, "mlruns")).imported).toBe(theirs.length);
  for (const { id, experiment, status, start, tags, metrics, histories } of theirs) {
    const run = byOrigin(box, id);
    const [record, ours] = [run.record(), seriesOf(run)];
    expect(record).toMatchObject({ experiment, phase: PHASES[status], started_at: new Date(start).toISOString() });
    expect([record.logged_tags, Object.keys(ours).sort()]).toEqual([tags, Object.keys(histories).sort()]);
    for (const [name, points] of Object.entries(histories)) {
      // MLflow's database holds an infinity as the largest float.
      const read = (text: string) => float(text.replace("1.7976931348623157e+308", "inf"));
      const wanted = points.map(([step, value, time], at) => [name === "no step" ? at : step, read(value), time]);
      expect(ours[name]).toEqual(wanted.sort((a, b) => a[0] - b[0]));
      expect(Number(record.metrics[name].last)).toBe(read(metrics[name]));
    }
  }
  const named = (name: string) => byOrigin(box, theirs.find(({ tags }) => tags["mlflow.runName"] === name).id);
  const { params, seed } = named("lr0.1-2").record();
  expect([params, seed]).toEqual([{ lr: 0.1, amp: true, sizes: [8, 64], "data/name": "digits" }, 2]);
  expect(named("inner").record().params).toEqual({ parent: { text: "two\nlines " } });
  expect(kept(named("outer"), "deep/down/note.txt")).toBe("kept");
  expect((await box.ok(["compare", "team/digits"])).stdout).toContain("Winner: lr=0.01");
});

test("tensorboardX and TensorBoard's own writer", async () => {
  const box = new Sandbox();
  await runPython(box, [python, script("tensorboard_write")]);
  const theirs = JSON.parse(await runPython(box, [python, script("tensorboard_read"), "runs"]));
  const report = await importUnchanged(box, "runs");
  expect(report).toMatchObject({ imported: 9, left_out: { histograms: 1, "values that a restart replaced": 5 } });
  const inFolder = (name: string) =>
    box.stored().find((run) => run.record().logged_tags["tensorboard.folder"] === join(box.project, "runs", name));
  for (const name of ["rich", "restarted", "tensors", "sweep/lr0.1-1", "sweep/lr0.01-3"]) {
    const wanted = Object.entries(theirs[name]).map(([tag, all]) => [
      tag,
      all.map(([step, value, time]) => [step, float(value), time]),
    ]);
    const { final: _, ...ours } = seriesOf(inFolder(name));
    expect(ours).toEqual(Object.fromEntries(wanted));
  }
  expect(inFolder("sweep/lr0.1-2").record()).toMatchObject({
    seed: 2,
    params: { lr: 0.1, optimizer: "sgd", amp: true },
  });
  expect(kept(inFolder("rich"), "samples/first/5.png")).toStartWith("\x89PNG");
  expect(inFolder("rich").events("log")[0].message).toContain("größer *and* bold");
  expect((await box.ok(["compare", "--where", "params.lr > 0"])).stdout).toContain("Winner: lr=0.01");
});

test("W&B offline", async () => {
  const box = new Sandbox();
  const summary = JSON.parse(await runPython(box, [python, script("wandb_write")], { WANDB_MODE: "offline" }));
  const theirs = JSON.parse(
    await runPython(box, [python, script("wandb_read"), ...find(box, "wandb/offline*/run-rich.wandb")]),
  );
  expect(await importUnchanged(box, "wandb")).toMatchObject({ imported: 2, left_out: { histograms: 1 } });
  const run = byOrigin(box, "digits/rich");
  const [ours, { metrics }] = [seriesOf(run), run.record()];
  for (const name of ["loss", "nested.a", "val/acc", "odd", "big"]) {
    const stepped = ours[name].filter(([step]) => step !== undefined).map((point) => point.slice(0, 2));
    expect(stepped).toEqual(theirs[name].map(([step, value]) => [step, float(value)]));
  }
  expect(Object.fromEntries(Object.keys(summary).map((name) => [name, metrics[name].last]))).toEqual(summary);
  expect(await box.json(["show", run.id])).toMatchObject({
    ...{ experiment: "digits", state: "completed", seed: 7, tags: ["first", "small"], note: "A note" },
    params: { lr: 0.1, net: { depth: 2 }, late: [1, 2] },
  });
  expect(kept(run, run.events("artifact").find(({ name }) => basename(name).startsWith("picture")).name)).toStartWith(
    "\x89PNG",
  );
  expect(run.lines()).toContain("printed by the script");
  expect(byOrigin(box, "digits/broken").record()).toMatchObject({ phase: "failed", exit_code: 1 });
});

test("Inspect, as .eval and as .json", async () => {
  const box = new Sandbox();
  await runPython(box, [python, script("inspect_write")]);
  const theirs = JSON.parse(await runPython(box, [python, script("inspect_read"), "logs"]));
  expect([(await importUnchanged(box, "logs")).imported, theirs.length]).toEqual([2, 2]);
  const inOrder = (samples) => samples.toSorted((a, b) => a.id.localeCompare(b.id) || a.repeat - b.repeat);
  for (const { id, prompt, accuracy, tokens, tool_calls, question, samples } of theirs) {
    const run = byOrigin(box, id);
    const ofKind = (wanted: string) => run.events("agent.event").filter(({ kind }) => kind === wanted);
    expect(run.record()).toMatchObject({ experiment: "sums", params: { prompt }, usage_totals: tokens });
    expect(run.record().metrics["instance/includes"].last).toBeCloseTo(accuracy, 12);
    expect(inOrder(ofKind("instance").map(({ data }) => data))).toMatchObject(inOrder(samples));
    expect(ofKind("tool_call")).toHaveLength(tool_calls);
    expect(run.events("message").map(({ content }) => content)).toContain(question);
  }
  const verdict = await box.json(["compare"]);
  expect(verdict).toMatchObject({ verdict: "winner", unit: "instance", varying: ["prompt"] });
  expect(verdict.conditions[0].params.prompt).toBe("Answer carefully.");
});
