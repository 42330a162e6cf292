import { expect, test } from "bun:test";
import { testWith } from "../support/needs";
import { Sandbox } from "../support/sandbox";

const metric = (value: number) => `{"type": "metric", "name": "m", "value": ${value}}`;

async function replay(output: string, workload = "", redirect = "") {
  const box = new Sandbox();
  box.experiment("e", `cat output ${redirect}`, workload, { output });
  const run = await box.run("e", ["--quiet"]);
  const warnings = (run.record().warnings ?? []).map(({ message }) => message);
  return { ...run, warnings, values: run.events("metric").map(({ value }) => value) };
}

testWith("python3")(
  "eight unbuffered processes that print text and metrics lose none once one is seen to touch a word",
  async () => {
    const box = new Sandbox();
    const script = `import json, os
print("starting" + json.dumps({"type": "metric", "name": "started", "value": 1}))
for _ in range(3): os.fork()
for step in range(2000):
    print("worker", os.getpid(), "at step", step)
    print(json.dumps({"type": "metric", "name": "m", "value": step}))
while True:
    try: os.wait()
    except ChildProcessError: break`;
    box.experiment("e", "exec python3 train.py", "", { "train.py": script });
    const { metrics, warnings } = (await box.run("e", ["--quiet"])).record();
    expect([metrics.m.count, metrics.m.last, warnings]).toEqual([16_000, 1999, undefined]);
  },
);

test("events count wherever another writer's text falls, and that text is kept", async () => {
  const sorted = '{"name": "m", "type": "metric", "value": 4}';
  const run = await replay(`loss: ${metric(1)}\nstep 1${metric(2)}\n${metric(3)}step 2${sorted}\n${metric(5)}\r50%\n`);
  expect([run.values, run.lines(), run.warnings]).toEqual([[1, 2, 3, 4, 5], ["loss: ", "step 1", "step 2", "50%"], []]);
});

test("events that cannot be told from text, are torn, or are not JSON are counted in a warning", async () => {
  const run = await replay(`INFO: ${metric(1)}\n${metric(2).slice(0, 30)}\n${metric(3).replaceAll('"', "'")}\n`);
  expect([run.values, run.warnings]).toEqual([[], [expect.stringMatching(/^3 events torn or inside other text/)]]);
});

test("events on stderr are counted in a warning", async () => {
  expect((await replay(`${metric(1)}\n`, "", ">&2")).warnings).toEqual([expect.stringMatching(/^1 event on stderr/)]);
});

const LOSS = String.raw`capture: {patterns: ['loss=(?<m>\S+)']}`;

test("a pattern gets a point for each new value of a redrawn line, and for each plain line", async () => {
  const run = await replay("\r[loss=3]\r[loss=3]\r[loss=2]\r[loss=1]\r[loss=1]\nloss=1\r\nloss=1\n", LOSS, ">&2");
  expect([run.values, run.warnings]).toEqual([[3, 2, 1, 1, 1], []]);
});

test.each([
  ["Loss: 1\n", "no line of the output matched a pattern"],
  ["loss=1\nloss=2loss=3\n", 'the pattern took text among the numbers of m, such as "2loss=3"'],
])("a pattern on %j earns a warning", async (output, warning) => {
  expect((await replay(output, LOSS)).warnings).toEqual([warning]);
});

test.each([
  ["1 loss=0.5\n2 loss=4.8e-04\n3 loss=4.7e-04\n", ["only 4.8 of 4.8e-04 for m"]],
  ["1 loss=-3.5\n", ["only 3.5 of -3.5 for m"]],
  ["2k loss=0.5\n", ['step "2k" is not a number']],
  ["1 loss=0.5.\n2 loss-0.5\n3 loss=2e0\n4 loss=3epochs\n", []],
])("a pattern that reads digits alone says what it misread in %j", async (output, said) => {
  const { warnings } = await replay(output, String.raw`capture: {patterns: ['(?<step>\S+) loss\D*(?<m>[\d.]+)']}`);
  expect(warnings).toEqual(said.map((part) => expect.stringContaining(part)));
});
