import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { fieldKey, parseField } from "../../src/query/filter/fields";
import { LocalIndex } from "../../src/query/index/local";
import { Home } from "../../src/runs/home";
import { cleanUp } from "../support/cleanup";
import { Sandbox } from "../support/sandbox";
import { type Planted, plant } from "../support/stored-runs";

/** Runs are told apart by seed, which counts from 1. */
function indexOf(...runs: Planted[]) {
  const box = new Sandbox();
  const stored = runs.map((run) => plant(box, run));
  const index = new LocalIndex(new Home(box.home), box.env);
  cleanUp(() => index[Symbol.dispose]());
  const seeds = async (where: string, sort = "seed") =>
    (await index.list({ where, sort })).runs.map(({ seed }) => seed);
  return { index, seeds, stored };
}

const varied: Planted[] = [
  { params: { lr: 2, opt: { name: "Adam", betas: [0.9, 0.99] } }, metrics: { loss: [3, 1, 2] }, project: "lab" },
  { params: { lr: 10, opt: { name: "sgd" }, "a.b": "it's" }, metrics: { loss: [1, "NaN"] }, phase: "failed" },
  { params: { lr: 1e-5, flag: true }, metrics: { loss: ["Infinity"], ok: [true] }, experiment: "other" },
  { params: { lr: 0.001, flag: null, "a.b": "x AND (y" }, metrics: { loss: [0.5], verdict: ["good"] } },
  { params: { lr: "auto" } },
  { metrics: { loss: [-1] }, batch: "01JD4R8T2M9X0000000000000A" },
];

test("filters compare by type, and read as people write them", async () => {
  const { seeds, stored } = indexOf(...varied);
  const expected: Record<string, number[]> = {
    "params.lr > 5": [2],
    "5 < params.lr": [2],
    "params.lr = 1e-3": [4],
    "params.lr <= .001": [3, 4],
    "params.lr = '10'": [],
    "params.lr >= 'a'": [5],
    "params.lr != 2": [2, 3, 4, 5, 6],
    "params.lr = null": [6],
    "params.lr IS NOT NULL": [1, 2, 3, 4, 5],
    "params.lr in (2, 'auto', None)": [1, 5, 6],
    "params.lr NOT  IN [2, 10]": [3, 4, 5, 6],
    "params.lr in (10)": [2],
    "params.flag == True": [3],
    'params.opt.name contains "ADA"': [1],
    "params.opt.betas contains 0.9": [1],
    "0.99 in params.opt.betas": [1],
    "params.opt.betas contains 9": [],
    "params.a.b = 'it\\'s'": [2],
    "params.`a.b` = 'x AND (y'": [4],
    'params.a.b = "\'; DROP TABLE runs; --"': [],
    "metrics.loss > 1": [1, 3],
    "metrics.loss < -0.5": [6],
    "metrics.loss = NaN": [2],
    "metrics.loss = inf": [3],
    "MIN(metrics.loss) = 1": [1, 2],
    "max( metrics.loss ) >= 3 and last(metrics.loss) = 2": [1],
    "metrics.ok = true or metrics.verdict = 'good'": [3, 4],
    "not seed = 1 and seed < 4": [2, 3],
    "not not(seed = 1)": [1],
    "seed = 1 or seed = 2 and state = 'completed'": [1],
    "(seed = 1 || seed = 2)\n&& state <> 'Completed'": [2],
    "state in ('failed', 'interrupted?')": [2],
    "experiment = 'other' Or project = 'lab'": [1, 3],
    "project != 'lab'": [2, 3, 4, 5, 6],
    "batch = '01jd4r8t'": [6],
    [`id = '${stored[1]?.id.slice(0, 12)}' or condition = '${stored[2]?.condition.slice(0, 12)}'`]: [2, 3],
    "started_at = 2026-03-01": [1, 2, 3, 4, 5, 6],
    "started_at > '2026/3/1'": [],
    "started_at <= '2026-03-01 01:00'": [1, 2],
    "started_at >= '2026-03-01T06:00:00+02:00'": [5, 6],
    "started_at > '100 years ago' and finished_at = null and seed = 1": [1],
    "  ": [1, 2, 3, 4, 5, 6],
  };
  for (const [where, wanted] of Object.entries(expected)) expect([where, await seeds(where)]).toEqual([where, wanted]);
});

test("sorting gives numbers, then text, then NaN, then missing values, both ways", async () => {
  const { seeds } = indexOf(...varied);
  expect(await seeds("", "params.lr")).toEqual([3, 4, 1, 2, 5, 6]);
  expect(await seeds("", "-params.lr")).toEqual([2, 1, 4, 3, 5, 6]);
  expect(await seeds("", "metrics.loss")).toEqual([6, 4, 1, 3, 2, 5]);
  expect(await seeds("", "metrics.loss DESC")).toEqual([3, 1, 4, 6, 2, 5]);
  expect(await seeds("", "-experiment, min(metrics.loss),-seed")).toEqual([3, 6, 4, 2, 1, 5]);
  expect(await seeds("", "")).toEqual([6, 5, 4, 3, 2, 1]);
});

test("any name of a metric can be filtered and sorted by", async () => {
  const names = ["mean@1", "a//b", "f1-score", "a.b", "../x", "損失", "Loss", "loss", "a `b`, c", "__proto__", "x-in"];
  const { seeds } = indexOf(...names.map((name) => ({ metrics: Object.fromEntries([[name, [1]]]) })));
  for (const [at, name] of names.entries()) {
    const key = fieldKey({ kind: "metrics", name, stat: "max" });
    expect([key, await seeds(`${key} = 1`), (await seeds("", `-${key}`))[0]]).toEqual([key, [at + 1], at + 1]);
  }
  const roundTrip = fc.property(fc.string({ unit: "grapheme" }), (name) => {
    expect(parseField(fieldKey({ kind: "params", name }))).toEqual({ kind: "params", name });
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 300 });
});

test("seeds beyond 2^63 are matched and returned digit for digit", async () => {
  const { seeds } = indexOf({ seed: 13227241893977258075n }, { seed: 13227241893977258076n });
  expect(await seeds("seed = 13227241893977258076")).toEqual([13227241893977258076n]);
});

test("a mistake gets its position, and the nearest known name", async () => {
  const { seeds } = indexOf(...varied);
  const mistakes = [
    ["seed = 1 and params.lrr < 1", "character 14: unknown name params.lrr", '"params.lr"'],
    ["loss < 1", "character 1: unknown name loss", '"metrics.loss"'],
    ["max(metrics.los) < 1", "unknown name max(metrics.los)", '"metrics.loss"'],
    ["mean(metrics.loss) < 1", "unknown name", "min(), max()"],
    ["state = 'complete'", "character 9: unknown state", '"completed"'],
    ["state = failed", "character 9: failed is not a value", "'failed'"],
    ["seed = '1'", "character 8: seed is a number", "without quotes"],
    ["started_at > '01/02/2026'", "is not a date", "year first"],
    ["started_at > '2026-02-30'", "is not a date", "year first"],
    ["seed = 1 seed = 2", "character 10: expected and, or", ""],
    ["seed = 1 and", "character 13: expected something after and", ""],
    ["(seed = 1", "character 10: unclosed (", ""],
    ["state = 'x", "unclosed quote", ""],
    ["state = ‘failed’", "character 9", "straight quotes"],
    ["seed = (1, 2)", "a list needs in", ""],
    ["1 < seed < 3", "one name and one value", ""],
    ["params.flag", "not compared", ""],
    [`${"(".repeat(33)}seed = 1${")".repeat(33)}`, "limit of 32", ""],
    ["seed = 1 or ".repeat(100_000), "limit of 4,000", ""],
  ] as const;
  for (const [where, message, hint] of mistakes) {
    const error = await seeds(where).catch((thrown) => thrown);
    expect({ code: error.code, message: error.message, hint: error.hint }).toEqual({
      code: "usage",
      message: expect.stringContaining(message),
      hint: expect.stringContaining(hint),
    });
  }
  await expect(seeds("", "metrics.los")).rejects.toMatchObject({ hint: 'Did you mean "metrics.loss"?' });
  await expect(seeds("", "seed; DROP")).rejects.toMatchObject({ code: "usage" });
});

test("the longest filters that the limits allow are answered", async () => {
  const { seeds } = indexOf(...varied);
  expect(await seeds(`${"seed=9||".repeat(499)}seed=1`)).toEqual([1]);
  expect(await seeds(`params.lr in (${"7,".repeat(1990)}2)`)).toEqual([1]);
  expect(await seeds(`${"not ".repeat(996)}params.lr=2`)).toEqual([1]);
});

test("any soup of tokens is refused as a mistake, or else divides the runs with its negation", async () => {
  const { seeds } = indexOf(...varied);
  const words =
    "params.lr metrics.loss seed tags 1 'a' null NaN = != < in not and or contains is ( ) [ ] , . ` ' - : not(";
  const atom = fc.constantFrom("params.lr > 1", "metrics.loss = NaN", "project != 'lab'", "tags contains 'a'");
  const soup = fc.array(fc.oneof(fc.constantFrom(...words.split(" ")), atom, fc.constantFrom("and", "or", "not")), {
    minLength: 1,
    maxLength: 5,
  });
  let answered = 0;
  const divides = fc.asyncProperty(soup, async (tokens) => {
    const where = tokens.join(" ");
    const found = await seeds(where).catch((error) => expect(error.code).toBe("usage"));
    if (!found) return;
    answered++;
    expect([...found, ...(await seeds(`not (${where})`))].sort()).toEqual([1, 2, 3, 4, 5, 6]);
  });
  await fc.assert(divides, { seed: 1, numRuns: 600 });
  expect(answered).toBeGreaterThan(30);
});

test("completion offers names, then operators, then values, then joins", async () => {
  const { index } = indexOf(...varied);
  const complete = (text: string) => index.ask("completions", { where: text });
  expect(await complete("seed = 1 and (los")).toEqual({ from: 14, options: ["metrics.loss"] });
  expect((await complete("max(metrics.l")).options).toEqual(["max(metrics.loss)"]);
  expect((await complete("tags ")).options).toEqual(["contains", "not contains"]);
  expect(await complete("params.opt.name='a")).toEqual({ from: 16, options: ["'Adam'"] });
  expect((await complete("not experiment in ('fit', ")).options).toEqual(["'fit'", "'other'"]);
  expect((await complete("seed = 1 ")).options).toEqual(["and", "or"]);
});

test("a short page is the start of the whole order, however the filter and the order are related", async () => {
  const runs = Array.from({ length: 700 }, (_, at) => ({
    params: { width: at % 350, few: at % 3, name: `n${at % 7}`, ...(at % 100 === 0 && { rare: at }) },
    metrics: { score: [at % 50 === 0 ? "NaN" : (at * 37) % 211] },
  }));
  const { index } = indexOf(...runs);
  for (const where of ["", "metrics.score < 150 or params.few = 9", "not params.width < 30 and params.rare = null"]) {
    for (const sort of [
      "-metrics.score",
      "metrics.score,seed",
      "params.width",
      "-params.few",
      "params.name",
      "params.rare",
    ]) {
      const whole = (await index.all({ where, sort })).map(({ id }) => id);
      const { runs: page, total } = await index.list({ where, sort, limit: 1, offset: 1 });
      expect([where, sort, total, page.map(({ id }) => id)]).toEqual([where, sort, whole.length, whole.slice(1, 2)]);
    }
  }
});

test("pages equal SQLite's own answer while runs come, change and go, through this index or another", async () => {
  const box = new Sandbox();
  const random = await fc.sample(fc.noBias(fc.nat()), { seed: 3, numRuns: 5000 });
  const pick = <T>(...choices: T[]): T => choices[(random.pop() as number) % choices.length];
  const value = () => pick<unknown>(0, 1, 1, 2.5, -3, 7, "NaN", "Infinity", "-Infinity", "text", true, 2n ** 60n);
  const add = () =>
    plant(box, {
      params: { a: value() },
      metrics: { [pick("m", "m", "k")]: [value(), value()] },
      duration_s: pick(1, 2, 3),
    });
  const runs = Array.from({ length: 40 }, add);
  using index = new LocalIndex(new Home(box.home), box.env);
  using other = new LocalIndex(new Home(box.home), box.env);
  const filters = ["", "metrics.m < 2.5", "metrics.m != 1", "min(metrics.m) >= 1 or params.a = 1", "params.a > 0"];
  filters.push("not (metrics.m <= 1 and duration_s > 1) and not metrics.k > 0", "tags contains 'x' or metrics.k = 7");
  for (let round = 0; round < 7; round++) {
    for (const where of filters) {
      for (const sort of ["", "metrics.m", "-max(metrics.m)", "-params.a", "duration_s,metrics.k", "-state"]) {
        const [all, offset] = [(await index.all({ where, sort })).map(({ id }) => id), pick(0, 2)];
        const { total, runs: page } = await index.list({ where, sort, limit: 3, offset });
        expect([where, sort, total, page.map(({ id }) => id)]).toEqual([
          where,
          sort,
          all.length,
          all.slice(offset, offset + 3),
        ]);
      }
    }
    for (const { dir } of runs.splice(pick(0, -2), 2)) rmSync(dir, { recursive: true });
    runs.push(...Array.from({ length: pick(0, 1, 6) }, add));
    writeFileSync(`${pick(...runs).dir}/notes.json`, '{"tags": ["x"]}');
    if (round % 3 === 2) await other.list();
  }
});
