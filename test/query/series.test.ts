import { expect, test } from "bun:test";
import { appendFileSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { readLines } from "../../src/query/series/lines";
import { readSeries } from "../../src/query/series/series";
import { printing, Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

const metric = (step: number | undefined, value: number | string, name = "m") => ({
  type: "metric",
  name,
  value,
  step,
});
const lines = (events: object[], first = 0) =>
  events
    .map((event, at) => {
      const seq = first + at;
      return `${JSON.stringify({ v: 0, ts: new Date(seq * 1000).toISOString(), run: "r", seq, event })}\n`;
    })
    .join("");

function runOf(events: object[]) {
  const dir = mkdtempSync(join(process.env.TEST_ROOT as string, "series-"));
  writeFileSync(join(dir, "events-00001.jsonl"), lines(events));
  return dir;
}

test("steps come in order, each with its newest value, however they were logged", async () => {
  const points = fc.array(fc.tuple(fc.integer({ min: -5, max: 30 }), fc.integer()), { minLength: 1, maxLength: 40 });
  const property = fc.asyncProperty(points, async (logged) => {
    const expected = [...new Map(logged)].sort(([a], [b]) => a - b);
    const { x, y } = await readSeries(runOf(logged.map(([step, value]) => metric(step, value))), { name: "m" });
    expect(x.map((step, at) => [step, y[at]])).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("by time every value is kept, and values with no step are numbered", async () => {
  const dir = runOf([
    { type: "status", detail: "" },
    metric(5, 1),
    metric(5, 2),
    metric(undefined, 7, "n"),
    metric(undefined, 8, "n"),
  ]);
  expect(await readSeries(dir, { name: "m", x: "time" })).toMatchObject({ x: [1, 2], y: [1, 2] });
  expect(await readSeries(dir, { name: "n" })).toMatchObject({ x: [0, 1], y: [7, 8] });
});

test("against another metric, values that share an x all stay in order, in a run and in a group's mean", async () => {
  const byEpoch = (epochs: number[], values: number[]) =>
    runOf(values.flatMap((value, step) => [metric(step, value), metric(step, epochs[step] as number, "epoch")]));
  const query = { name: "m", x: "metrics.epoch" };
  const spiked = byEpoch([0, 0, 0, 1, 1], [4, 90, 2, 6, 0]);
  expect(await readSeries(spiked, query)).toMatchObject({ count: 5, x: [0, 0, 0, 1, 1], y: [4, 90, 2, 6, 0] });
  expect(await readSeries(byEpoch([2, 1, 2, 1], [1, 2, 3, 4]), query)).toMatchObject({ y: [2, 4, 1, 3] });

  const meanWith = async (other: string) =>
    (await readLines({ ...query, band: "sd", lines: [{ key: "k", runDirs: [spiked, other] }] }))[0];
  expect(await meanWith(byEpoch([0, 0, 0, 1, 1], [2, 10, 4, 2, 2]))).toMatchObject({ y: [3, 50, 3, 4, 1] });
  expect(await meanWith(byEpoch([0, 0, 1, 1, 1], [2, 10, 4, 2, 8]))).toMatchObject({
    x: [0, 0, 0, 1, 1, 1],
    y: [3, 50, 6, 5, 1, 4],
    n: [2, 2, 2, 2, 2, 2],
  });
});

test("a point has the same smoothed value against a metric that falls, or starts late, as against its step", async () => {
  const rates = [0.3, 0.1, 0.2].map((rate, at) => metric(at + 1, rate, "lr"));
  const dir = runOf([...[8, 2, 4, 0].map((value, step) => metric(step, value)), ...rates]);
  const { y } = await readSeries(dir, { name: "m", smooth: 0.5 });
  expect(y).toEqual([8, 4, 4, 1.75 / 0.9375]);
  const query = { name: "m", x: "metrics.lr", smooth: 0.5 };
  const expected = { x: [0.1, 0.2, 0.3], y: [y[2], y[3], y[1]] };
  expect(await readSeries(dir, query)).toMatchObject(expected);
  const lines = [{ key: "k", runDirs: [dir] }];
  expect(await readLines({ ...query, lines, raw: true })).toMatchObject([{ ...expected, raw: { y: [4, 0, 2] } }]);
  expect(await readLines({ ...query, lines, band: "sd" })).toMatchObject([expected]);
});

test("a spike survives every zoom, sparse points survive a dense stretch, and smoothing precedes thinning", async () => {
  const dense = Array.from({ length: 20_000 }, (_, step) => metric(step, step === 12_345 ? 50 : step % 2));
  const sparse = Array.from({ length: 80 }, (_, at) => metric(21_000 + at * 1000, 0.5));
  const dir = runOf([...dense, ...sparse]);
  for (const reach of [1e6, 5000, 50, 0]) {
    const { x, y } = await readSeries(dir, { name: "m", points: 50, from: 12_345 - reach, to: 12_345 + reach });
    expect(x.length).toBeLessThanOrEqual(50);
    expect(y[x.indexOf(12_345)]).toBe(50);
  }
  expect((await readSeries(dir, { name: "m", points: 600 })).x.filter((step) => step > 20_000)).toHaveLength(80);
  const { y } = await readSeries(dir, { name: "m", points: 20, smooth: 0.99, from: 5000, to: 9000 });
  expect(Math.max(...y.map((value) => Math.abs(value - 0.5)))).toBeLessThan(0.003);
  expect(await readSeries(dir, { name: "m", from: 9, to: 3 })).toMatchObject({ count: 0, x: [] });
});

test("smoothing passes over NaN, and starts at the first value", async () => {
  const { y } = await readSeries(runOf([metric(0, 4), metric(1, "NaN"), metric(2, 1)]), { name: "m", smooth: 0.5 });
  expect(y).toEqual([4, Number.NaN, 2]);
});

test("the cache follows a stream that grows by a torn line, and one that is replaced", async () => {
  const dir = runOf([metric(0, 1)]);
  const [file, more] = [join(dir, "events-00001.jsonl"), lines([metric(1, 2)], 1)];
  const values = async () => (await readSeries(dir, { name: "m" })).y;
  appendFileSync(file, more.slice(0, 30));
  expect(await values()).toEqual([1]);
  appendFileSync(file, more.slice(30));
  expect(await Promise.all([values(), values()])).toEqual([
    [1, 2],
    [1, 2],
  ]);
  writeFileSync(file, lines([metric(0, 9)]));
  expect(await values()).toEqual([9]);
});

test("odd names and values come back as strict JSON, and the stored cache may be damaged", async () => {
  const box = new Sandbox();
  const names = ["mean@1", "a//b", "f1-score", "a.b", "../x", "損失", "Loss", "loss", "a,b+c&d", "__proto__"];
  const bare = ["1", "NaN", "Infinity", "0.5"].map(
    (value, step) => `echo '{"type":"metric","name":"m","value":${value},"step":${step}}'`,
  );
  const long = `seq 25000 | sed 's/.*/{"type":"metric","name":"long","value":&,"step":&}/'`;
  box.experiment("e", [...bare, printing(...names.map((name, at) => metric(0, at, name))), long].join("\n"));
  const { id } = await box.run("e", ["--quiet"]);
  const series = (server: Awaited<ReturnType<Sandbox["serve"]>>, name: string) =>
    server.api(`/runs/${id}/series?name=${encodeURIComponent(name)}`);
  const server = await box.serve();
  expect((await series(server, "m")).y).toEqual([1, "NaN", "Infinity", 0.5]);
  for (const [at, name] of names.entries()) expect(await series(server, name)).toMatchObject({ name, y: [at] });
  expect((await (await server.get(`/api/v1/runs/${id}/series?name=lonk`)).json()).error.hint).toContain('"long"');
  expect((await server.get(`/api/v1/runs/${id}/series?name=m&smooth=1`)).status).toBe(400);

  const expected = await series(server, "long");
  expect(await series(await box.serve(), "long")).toEqual(expected);
  const cache = join(box.env.HOME as string, ".cache", "trialbook");
  const stored = readdirSync(cache, { recursive: true, encoding: "utf8" }).filter((path) => path.includes("series/"));
  expect(stored).toHaveLength(1);
  const bytes = await Bun.file(join(cache, stored[0] as string)).bytes();
  writeFileSync(join(cache, stored[0] as string), bytes.fill(7, 5000, 500_000));
  expect(await series(await box.serve(), "long")).toEqual(expected);
});

test("a metric reads the same whatever the order of its keys", async () => {
  const name = fc.string({ unit: "grapheme", minLength: 1 });
  const property = fc.asyncProperty(
    name,
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.nat(),
    async (name, value, step) => {
      const dir = runOf([metric(step, value, name), { step: step + 1, value, name, type: "metric" }]);
      expect(await readSeries(dir, { name })).toMatchObject({ x: [step, step + 1], y: [value + 0, value + 0] });
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

test("a run with many metrics keeps each one's points as it grows, and through the cache on disk", async () => {
  const box = new Sandbox();
  const upTo = (count: number, times: number) => Array.from({ length: count }, (_, step) => step * times);
  const lengths = Array.from({ length: 70 }, (_, at) => (at === 5 ? 20_000 : 1 + at));
  const { dir, id } = plant(box, { metrics: Object.fromEntries(lengths.map((n, at) => [`m${at}`, upTo(n, at)])) });
  const points = async (name: string) => (await readSeries(dir, { name, points: 1e6 }, `${box.root}/cache`)).y;
  for (const [at, length] of lengths.entries()) expect(await points(`m${at}`)).toEqual(upTo(length, at));
  for (const [seq, name] of ["m2", "new"].entries()) {
    const event = { type: "metric", name, value: -1 };
    appendFileSync(
      `${dir}/events-00001.jsonl`,
      `${JSON.stringify({ v: 0, ts: "", run: id, seq: 1e6 + seq, event })}\n`,
    );
  }
  expect([await points("m2"), await points("m3"), await points("new")]).toEqual([[0, 2, 4, -1], upTo(4, 3), [-1]]);
  await expect(points("m70")).rejects.toThrow("no numeric metric");
  for (const _start of [1, 2]) {
    const series = await (await box.serve()).api(`/runs/${id}/series?name=m3`);
    expect(series.y).toEqual(upTo(4, 3));
  }
});
