// Each reader gives back what was written, however the file grows, and damage costs only the record that it hits.
import { expect, test } from "bun:test";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { EvalLog } from "../../src/loggers/inspect/eval-log";
import { folderRuns } from "../../src/loggers/mlflow/folder-store";
import { EventFile } from "../../src/loggers/tensorboard/event-file";
import { lightningParams } from "../../src/loggers/tensorboard/lightning";
import { decodeEvent } from "../../src/loggers/tensorboard/messages";
import { plainScalar } from "../../src/loggers/tensorboard/plain-scalar";
import { RunFile } from "../../src/loggers/wandb/run-file";
import { shapeFlaw } from "../../src/runs/events/vocabulary";
import { fromPythonText } from "../../src/system/formats/python";
import * as logs from "../support/foreign-logs";
import { Sandbox } from "../support/sandbox";

function listener() {
  const [events, problems] = [[], []];
  const sink = { event: (event) => events.push(event), problem: (_, message) => problems.push(message) };
  const points = () => events.filter(({ type }) => type === "metric").map(({ step, value }) => [step, Number(value)]);
  return { events, problems, points, sink: { ...sink, params() {}, file() {}, leftOut() {} } };
}

const finish = (steps) => [...steps];
const numbered = (values: number[]) => values.map((value, step) => [step, value]);
const values = fc.array(
  fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
  { minLength: 2, maxLength: 30 },
);

const FRAMED = {
  TensorBoard: {
    write: (all: number[]) => logs.boardFile("loss", all),
    open: (path, sink) => new EventFile(path, sink, { rename: (tag) => tag }),
  },
  "W&B": {
    // Every seventh row is longer than a block.
    write: (all: number[]) =>
      logs.wandbFile(
        all.map((loss, step) => logs.wandb.row(step, { loss, list: ["x".repeat(step % 7 === 3 ? 40_000 : 1)] })),
      ),
    open: (path, sink) => new RunFile(path, sink, false),
  },
};

for (const [tool, { write, open }] of Object.entries(FRAMED)) {
  const read = (path: string, bytes: Buffer) => {
    const heard = listener();
    writeFileSync(path, bytes);
    finish(open(path, heard.sink).advance(true));
    return heard;
  };

  test(`${tool}: a file that grows by any pieces gives each value once`, async () => {
    const path = join(new Sandbox().root, "log");
    const property = fc.property(values, fc.array(fc.nat(), { maxLength: 8 }), (all, cuts) => {
      const [bytes, { sink, points, problems }] = [write(all), listener()];
      writeFileSync(path, "");
      const log = open(path, sink);
      const ends = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
      for (const [at, end] of ends.slice(1).entries()) {
        appendFileSync(path, bytes.subarray(ends[at], end));
        finish(log.advance(false));
      }
      finish(log.advance(true));
      expect([points(), problems]).toEqual([numbered(all), []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test(`${tool}: a changed byte is reported, and costs at most its record`, async () => {
    const path = join(new Sandbox().root, "log");
    const property = fc.property(values, fc.nat(), fc.integer({ min: 1, max: 255 }), (all, place, flip) => {
      const bytes = write(all);
      bytes[place % bytes.length] ^= flip;
      const { points, problems } = read(path, bytes);
      expect(numbered(all)).toEqual(expect.arrayContaining(points()));
      expect(points().length).toBeGreaterThanOrEqual(all.length - 1);
      expect(problems).toHaveLength(1);
    });
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test(`${tool}: a file that is cut inside a record keeps those before it`, async () => {
    const path = join(new Sandbox().root, "log");
    const property = fc.property(values, fc.integer({ min: 1, max: 20 }), (all, lost) => {
      const { points, problems } = read(path, write(all).subarray(0, -lost));
      expect([points(), problems]).toEqual([numbered(all.slice(0, -1)), [expect.stringContaining("cut short")]]);
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
  });
}

test("TensorBoard: the fast lane reads what the general decoder reads, of any record that it takes", async () => {
  const tag = fc.string({ unit: fc.constantFrom("a", "/", "é"), maxLength: 130 });
  const step = fc.oneof(fc.nat(300), fc.maxSafeInteger());
  const change = fc.option(fc.tuple(fc.nat(), fc.nat(255)), { freq: 2 });
  let taken = 0;
  const property = fc.property(tag, fc.float(), step, change, (name, value, at, changed) => {
    const record = logs.boardRecord(name, value, at, logs.START).subarray(12, -4);
    if (changed) record[changed[0] % record.length] = changed[1];
    const plain = plainScalar(record);
    if (!plain) return;
    const { wallTime, step, summary } = decodeEvent(record);
    expect(summary.values.map(({ tag, simple }) => ({ wallTime, step: step.toNumber(), tag, value: simple }))).toEqual([
      plain,
    ]);
    taken++;
  });
  await fc.assert(property, { seed: 7, numRuns: 2000 });
  expect(taken).toBeGreaterThan(50);
});

test("Lightning: Python's objects in hparams.yaml keep what tells them apart", () => {
  const box = new Sandbox();
  const yaml = `act: &act !!python/name:torch.nn.ReLU ''
again: *act
norm: !!python/object:torch.nn.LayerNorm {eps: 1.0e-05}
options: !!python/object:argparse.Namespace {sizes: !!python/tuple [4, 1]}
root: !!python/object/apply:pathlib.PosixPath [data, x]
mode: !!python/object/apply:lab.Mode [2]
lr: !!python/object/apply:numpy._core.multiarray.scalar
- &f8 !!python/object/apply:numpy.dtype {args: [f8, false, true]}
- !!binary AAAAAAAA4D8=
decay: !!python/object/apply:numpy._core.multiarray.scalar [*f8, !!binary AAAAAAAA0D8=]
`;
  box.write({ "hparams.yaml": yaml });
  expect(lightningParams(box.project, listener().sink)).toEqual({
    ...{ act: "torch.nn.ReLU", again: "torch.nn.ReLU", norm: { eps: 1e-5, class: "torch.nn.LayerNorm" } },
    ...{ options: { sizes: [4, 1] }, root: "data/x", mode: ["lab.Mode", 2], lr: 0.5, decay: 0.25 },
  });
});

test("MLflow: a line of anything else among a metric's lines costs only itself", async () => {
  const box = new Sandbox();
  const folder = join(box.project, "mlruns/1", logs.mlflowId(1));
  const junk = fc.string({ minLength: 1 }).map((text) => `${text}?`);
  const property = fc.property(values, junk, fc.nat(), (all, line, place) => {
    const files = logs.mlflowRun(1, {}, { loss: all });
    const name = Object.keys(files).at(-1);
    box.write({
      ...files,
      [name]: files[name]
        .split("\n")
        .toSpliced(place % all.length, 0, line)
        .join("\n"),
    });
    const { sink, points, problems } = listener();
    finish(folderRuns([folder], sink)[0].open().play(sink));
    expect([points(), problems]).toEqual([
      numbered(all),
      [expect.stringContaining(`line ${(place % all.length) + 1} `)],
    ]);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test("MLflow: a param is typed as Python printed it", () => {
  const texts = [
    "0.1",
    "1e-05",
    "True",
    "None",
    "(8, 64)",
    "{'a': [1, None]}",
    "adam",
    "3.10",
    "007",
    "'x'",
    "1e999",
    "a, b",
  ];
  const typed = [0.1, 1e-5, true, null, [8, 64], { a: [1, null] }, "adam", "3.10", "007", "'x'", "1e999", "a, b"];
  expect(texts.map(fromPythonText)).toEqual(typed);
});

test("Inspect: any value in any field of a sample gives well-formed events, and spares the next sample", async () => {
  const path = join(new Sandbox().root, "log.json");
  const any = fc.jsonValue({ maxDepth: 2 });
  const having = (...names: string[]) =>
    fc.record(Object.fromEntries(names.map((name) => [name, any])), { requiredKeys: [] });
  const event = fc
    .tuple(
      fc.constantFrom("model", "tool"),
      having("input", "input_refs", "output", "model", "error", "role", "result", "timestamp"),
    )
    .map(([kind, rest]) => ({ event: kind, ...rest }));
  const sample = having("id", "epoch", "scores", "messages", "metadata", "error", "attachments", "events_data");
  const property = fc.property(sample, fc.array(event, { maxLength: 3 }), (odd, inner) => {
    const samples = [{ id: 1, ...odd, events: inner }, logs.inspectSample("sound", "C")];
    writeFileSync(path, JSON.stringify({ ...logs.inspectHeader("e"), samples }));
    const { sink, events, problems } = listener();
    finish(new EvalLog(path, sink).advance(true));
    expect(events.map(shapeFlaw).filter(Boolean)).toEqual([]);
    expect(events.filter(({ kind }) => kind === "instance").length + problems.length).toBe(2);
    expect(events.at(-1).data).toMatchObject({ id: "sound", scores: { match: 1 } });
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});

test("Inspect: a changed byte of an archive never gives another score, nor loses a sample unsaid", async () => {
  const path = join(new Sandbox().root, "log.eval");
  const samples = [0.25, 0.5, 0.75].map((score) => logs.inspectSample(`q${score}`, score));
  const archive = logs.evalFile(logs.inspectHeader("e"), samples);
  const property = fc.property(fc.nat(archive.length - 1), fc.integer({ min: 1, max: 255 }), (place, flip) => {
    writeFileSync(path, Buffer.from(archive).fill(archive[place] ^ flip, place, place + 1));
    const { sink, events, problems } = listener();
    try {
      finish(new EvalLog(path, sink).advance(true));
    } catch (error) {
      problems.push(error);
    }
    const found = events.filter(({ kind }) => kind === "instance").map(({ data }) => data);
    for (const { id, scores } of found) expect(id).toBe(`q${scores.match}`);
    expect(found.length === 3 || problems.length > 0).toBe(true);
  });
  await fc.assert(property, { seed: 6, numRuns: 150 });
});
