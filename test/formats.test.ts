// Properties of the small parsers and formats. The larger ones have theirs beside their other tests.
import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { formatGoLayout } from "../src/catalog/experiments/go-layout";
import { parseTimestamp } from "../src/catalog/experiments/timestamp";
import { expandGrid, readGrid } from "../src/catalog/workload/grid";
import { readValue } from "../src/catalog/workload/params";
import { readSweep } from "../src/catalog/workload/sweep";
import { dateSpan } from "../src/query/filter/dates";
import { packing } from "../src/query/series/packed";
import { conditionId } from "../src/runs/conditions";
import { catchUp } from "../src/runs/events/follower";
import { perturbConstants } from "../src/search/agents/perturb";
import { readResult } from "../src/search/problems/result";
import { seededRandom } from "../src/stats/random";
import { JsonLines, LineAppender } from "../src/system/formats/jsonl";
import { Secrets } from "../src/system/secrets";
import { parseDuration } from "../src/text/duration";
import { Sandbox } from "./support/sandbox";

function holds(property, numRuns = 200) {
  return fc.assert(property, { seed: 9, numRuns });
}

const text = fc.string({ unit: "grapheme", maxLength: 12 });
const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const moment = fc.date({ min: new Date("1971-01-01"), max: new Date("2200-01-01"), noInvalidDate: true });
const zone = fc.integer({ min: -12 * 60, max: 14 * 60 });

/** The moment as a clock shows it at that many minutes east, and the offset. */
function atZone(date: Date, east: number) {
  const offset = (east < 0 ? "-" : "+") + new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return [new Date(date.getTime() + east * 60_000).toISOString().slice(0, -1), offset];
}

test("a duration is the sum of its parts, however they are spaced", () =>
  holds(
    fc.property(fc.nat(99), fc.nat(99), fc.nat(99), fc.constantFrom("", " "), (h, m, s, gap) => {
      expect(parseDuration([`${h}${gap}h`, `${m}${gap}m`, `${s}${gap}s`].join(gap))).toBe(h * 3600 + m * 60 + s);
    }),
  ));

test("a timestamp is the same instant in every zone, to the nanosecond", () =>
  holds(
    fc.property(moment, zone, fc.nat(999_999), (date, east, nanos) => {
      const written = atZone(date, east).join(String(nanos).padStart(6, "0"));
      expect(parseTimestamp(written)).toEqual({ text: written, instant: BigInt(+date) * 1_000_000n + BigInt(nanos) });
    }),
  ));

test("a date in a filter covers its moment, at any precision and in any zone", () =>
  holds(
    fc.property(moment, zone, fc.constantFrom([16, 60_000], [19, 1000], [23, 1]), (date, east, [length, width]) => {
      const [clock, offset] = atZone(date, east);
      const start = +date - (+date % width);
      expect(dateSpan(clock.slice(0, length) + offset)).toEqual([start, start + width]);
    }),
  ));

test("a time written by Go's RFC 3339 layout reads back", () =>
  holds(
    fc.property(moment, (date) => {
      expect(Date.parse(formatGoLayout("2006-01-02T15:04:05.999Z07:00", date))).toBe(+date);
    }),
  ));

test("a typed value reads as its param's type", () =>
  holds(
    fc.property(text, fc.double({ min: -1e15, max: 1e15, noNaN: true }), (word, number) => {
      expect(readValue({ name: "a", type: "str" }, JSON.stringify(word))).toBe(word);
      expect(readValue({ name: "a", type: "str" }, String(number))).toBe(String(number));
      expect(readValue({ name: "a", type: "float" }, number.toExponential())).toBe(number + 0);
    }),
  ));

test("a grid is each combination once, and a condition's id ignores the order of its params", () =>
  holds(
    fc.property(fc.array(fc.uniqueArray(fc.integer(), { minLength: 1, maxLength: 4 }), { maxLength: 3 }), (axes) => {
      const specs = axes.map((_, at) => ({ name: `p${at}`, type: "int" as const }));
      const flags = axes.map((values, at) => `p${at}=${at % 2 ? JSON.stringify(values) : values.join(", ")}`);
      const ids = (given: string[]) =>
        expandGrid([{}], readGrid(specs, given)).map((params) => conditionId({ experiment: "e", source: "s", params }));
      expect(new Set(ids(flags)).size).toBe(axes.reduce((size, values) => size * values.length, 1));
      expect(ids(flags.toReversed()).sort()).toEqual(ids(flags).sort());
    }),
    50,
  ));

test("a sweep's samples lie in their range, and more samples keep the earlier ones", () => {
  const path = join(new Sandbox().root, "sweep.yaml");
  const range = [fc.integer({ min: 1, max: 1000 }), fc.nat(1000), fc.boolean()] as const;
  return holds(
    fc.property(...range, fc.constantFrom("int", "float"), fc.nat(), (min, width, log, type, seed) => {
      const draw = (samples: number) => {
        writeFileSync(path, JSON.stringify({ params: { a: { min, max: min + width, log } }, samples, seed }));
        return readSweep(path, [{ name: "a", type }]).paramSets.map(({ a }) => a as number);
      };
      const values = draw(20);
      expect(values.filter((a) => a < min || a > min + width || (type === "int" && a % 1))).toEqual([]);
      expect(draw(5)).toEqual(values.slice(0, 5));
    }),
    50,
  );
});

test("JSON lines cut at any byte keep every whole line, and the next append is whole", () => {
  const path = join(new Sandbox().root, "lines.jsonl");
  return holds(
    fc.property(fc.array(text), fc.nat(), fc.nat(5), (words, cut, nuls) => {
      const whole = Buffer.from(words.map((word) => `${JSON.stringify({ word })}\n`).join(""));
      const kept = whole.subarray(0, cut % (whole.length + 1));
      writeFileSync(path, Buffer.concat([kept, Buffer.alloc(nuls)]));
      const appender = new LineAppender(path);
      appender.append(Buffer.from('{"word":"next"}\n'));
      appender.close();
      const lines = new JsonLines(readFileSync(path));
      const read = Array.from({ length: lines.length }, (_, at) => lines.object(at)?.word);
      const count = kept.filter((byte) => byte === 10).length;
      expect(read.slice(0, count)).toEqual(words.slice(0, count));
      expect(read.at(-1)).toBe("next");
    }),
  );
});

test("a secret is masked wherever it stands, and no start of it is let out early", () =>
  holds(
    fc.property(fc.stringMatching(/^[a-c.*+$\\(]{12,20}$/), text, text, fc.nat(11), (secret, before, after, cut) => {
      const secrets = new Secrets({ A_KEY: secret });
      expect(secrets.mask(`${before} ${secret} ${after}`)).toBe(`${before} [masked A_KEY] ${after}`);
      expect(secrets.unsafeTail(before + secret.slice(0, cut))).toBeGreaterThanOrEqual(cut);
    }),
  ));

test("a result file gives its exact score, or a reason", () => {
  const path = join(new Sandbox().root, "result.json");
  const read = (content: string) => {
    writeFileSync(path, content);
    return readResult(path, new Secrets({}));
  };
  return holds(
    fc.property(finite, fc.jsonValue({ maxDepth: 2 }), (score, other) => {
      expect(read(`${score}\n`)).toMatchObject({ score });
      expect(read(JSON.stringify({ score, instances: other, report: other }))).toMatchObject({ score });
      expect(read(JSON.stringify({ score: [other] }))).toMatch(/is not a finite number/);
    }),
  );
});

test("mutating a source changes numbers of its code and nothing else", () =>
  holds(
    fc.property(fc.array(fc.integer({ min: 2, max: 9999 }), { minLength: 1 }), fc.nat(), (numbers, seed) => {
      const source = numbers.map((number, at) => `x${at} = f(${number}.5, "7 up")  # 3 more\n`).join("");
      const changed = perturbConstants(source, "solution.py", seededRandom(seed))?.source;
      const shape = (code = "") => code.replaceAll(/f\(-?[\d.e+-]+,/g, "f(N,");
      expect(changed).not.toBe(source);
      expect(shape(changed)).toBe(shape(source));
    }),
  ));

const point = fc.record({ name: fc.oneof(fc.constant("loss"), text).filter(Boolean), value: finite, step: fc.nat() });

test("a metric is recorded the same by the fast lane and the general one", async () => {
  const points = await fc.sample(point, { seed: 9, numRuns: 500 });
  const usual = points.map((one) => JSON.stringify({ type: "metric", ...one }));
  const unusual = points.map((one) => JSON.stringify({ ...one, type: "metric" }));
  const box = new Sandbox();
  const record = async (lines: string[]) => {
    box.experiment("e", "cat lines", "", { lines: `${lines.join("\n")}\n` });
    const run = await box.run("e", ["--quiet"]);
    expect(run.events("metric")).toMatchObject(points);
    return run.record().metrics;
  };
  expect(await record(usual)).toEqual(await record(unusual));
});

test("a series holds every point, wherever its file stood when it was first read", () => {
  const dir = join(new Sandbox().root, "run");
  mkdirSync(dir);
  return holds(
    fc.property(fc.array(point), fc.nat(), async (points, cut) => {
      const envelope = { v: 0, ts: "2026-01-01T00:00:00.000Z", run: "R" };
      const lines = points.map((one, seq) => JSON.stringify({ ...envelope, seq, event: { type: "metric", ...one } }));
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(""));
      let folded: Awaited<ReturnType<typeof catchUp>> | undefined;
      for (const end of [cut % (bytes.length + 1), bytes.length]) {
        writeFileSync(join(dir, "events-00001.jsonl"), bytes.subarray(0, end));
        folded = await catchUp(dir, packing, folded);
      }
      const pack = folded.state;
      expect(pack.points).toBe(points.length);
      for (const [name, { length, values }] of pack.columns) {
        expect([...values.subarray(0, length)]).toEqual(
          points.filter((one) => one.name === name).map((one) => one.value),
        );
      }
    }),
    100,
  );
});
