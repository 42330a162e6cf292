import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { OutputRecorder } from "../../src/runner/process/output";
import { catchUp } from "../../src/runs/events/follower";
import { EventLog } from "../../src/runs/events/log";
import { EventReader } from "../../src/runs/events/reader";
import { EventWriter } from "../../src/runs/events/writer";
import { Secrets } from "../../src/system/secrets";
import { Sandbox, storedRun } from "../support/sandbox";

const ID = "01JD4R8T2M9X00000000000000";

function write(events: object[]) {
  const dir = new Sandbox().project;
  const writer = new EventWriter(dir, ID);
  for (const [index, event] of events.entries()) {
    writer.add(JSON.stringify(event));
    if (index % 700 === 0) writer.flush();
  }
  writer.flush();
  writer.close();
  return dir;
}

const wide = (count: number) => Array.from({ length: count }, (_, n) => ({ n, text: "損".repeat(300) }));

test("chunks are filled up to 1,000,000 bytes, not characters, and a larger line gets one of its own", () => {
  const dir = write([...wide(2500), { text: "x".repeat(1_500_000) }, { text: "after" }]);
  const names = storedRun(dir).chunks();
  expect(names).toEqual([1, 2, 3, 4, 5].map((number) => `events-0000${number}.jsonl`));
  const sizes = names.map((name) => statSync(join(dir, name)).size);
  for (const size of sizes.slice(0, 2)) expect(size).toBeWithin(998_900, 1_000_001);
  expect(names.slice(3).map((name) => readFileSync(join(dir, name), "utf8").split("\n").length - 1)).toEqual([1, 1]);
  expect(
    storedRun(dir)
      .envelopes()
      .map(({ seq }) => seq),
  ).toEqual([...Array(2502).keys()]);
});

test("any event, tail or continuation is found across chunks", async () => {
  const reader = new EventReader(write(wide(3000)));
  expect(await reader.count()).toBe(3000);
  await fc.assert(
    fc.property(fc.integer({ min: 0, max: 2999 }), async (seq) => {
      expect((await reader.get(seq))?.event.n).toBe(seq);
      const tail = await reader.last(1200, seq);
      expect([tail.length, tail.at(-1)?.seq ?? -1]).toEqual([Math.min(seq, 1200), seq - 1]);
      expect((await reader.scan(seq - 1).next()).value[0].seq).toBe(seq);
    }),
    { seed: 7, numRuns: 25, examples: [[0], [2999], [980], [981], [982], [983]] },
  );
  expect(await reader.get(3000)).toBeUndefined();
});

test("damaged lines are passed over and reported, and another writer's layout is read", async () => {
  const dir = write([{ n: 0 }]);
  const foreign = `{"event": {"value": NaN}, "seq": 1, "run": "${ID}", "ts": "2026-01-01T00:00:00.000Z", "v": 0}`;
  appendFileSync(
    join(dir, "events-00001.jsonl"),
    `junk\n${foreign}\n{"v":0,"ts":"x","run":"${ID}","seq":2,"event":{"cut`,
  );
  const reader = new EventReader(dir);
  const found = await Array.fromAsync(reader.scan());
  const folded = await catchUp(dir, { start: () => null, add() {} });
  const damage = [...folded.damage, folded.torn].map((one) => one?.message);
  expect(found.flat().map(({ event }) => event)).toEqual([{ n: 0 }, { value: "NaN" }]);
  expect(damage).toEqual(["line 2 is not an event", "line 4 is cut short"]);
  expect([await reader.count(), (await reader.get(1))?.seq]).toEqual([2, 1]);
});

test("the fast lane for metrics records what the general path does", async () => {
  const number = fc.oneof(
    fc.double().map(String),
    fc.constantFrom("1.0", "-0", "1E5", "1e999", "01", "12345678901234567890", '"text"', "true"),
  );
  const name = fc.constantFrom("loss", "a b", "a/b", 'q\\"', "損", "");
  const line = fc
    .tuple(name, number, fc.option(number), fc.constantFrom("", " "))
    .map(
      ([name, value, step, gap]) =>
        `{"type":${gap}"metric",${gap}"name":${gap}"${name}",${gap}"value":${gap}${value}${step ? `,${gap}"step":${gap}${step}` : ""}}\n`,
    );
  const lines = await fc.sample(line, { seed: 7, numRuns: 1500 });
  const record = (blocks: string[]) => {
    const runDir = new Sandbox().project;
    const log = new EventLog(runDir, ID, { secrets: new Secrets({}) });
    const recorder = new OutputRecorder(log, { folders: { runDir, cwd: runDir, frozen: true } });
    for (const block of blocks) recorder.output("stdout", Buffer.from(block));
    log.writer.close();
    const chunk = readdirSync(runDir).find((file) => file.startsWith("events")) as string;
    return [readFileSync(join(runDir, chunk), "utf8").replace(/"ts":"[^"]*"/g, ""), log.tally.metrics()];
  };
  // A line that arrives in two blocks cannot take the fast lane.
  const general = record(lines.flatMap((text) => [text.slice(0, 5), text.slice(5)]));
  expect(record([lines.join("")])).toEqual(general);
  expect(record(lines.join("").match(/.{1,307}/gs))).toEqual(general);
});

test("the newest events are the same whether they come from the stream's last bytes or from its whole chunk", async () => {
  const { root } = new Sandbox();
  const line = (length: number, seq: number) =>
    JSON.stringify({ v: 0, ts: "", run: "", seq, event: { type: "stdout", line: "é".repeat(length) } });
  for (const lengths of [[], [1], [1, 9000], [9000, 1, 1], Array.from({ length: 400 }, (_, at) => at % 90)]) {
    for (const ending of ["", "\n", '\n{"v":0,"ts', "\njunk\n\0\0"]) {
      await Bun.write(`${root}/events-00001.jsonl`, lengths.map(line).join("\n") + ending);
      for (const count of [1, 2, 200]) {
        const seqs = (await new EventReader(root).last(count)).map(({ seq }) => seq);
        expect(seqs).toEqual([...lengths.keys()].slice(-count));
      }
    }
  }
});
