import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { JsonLines, LineAppender } from "../../src/system/formats/jsonl";
import { OutputLines } from "../../src/system/processes/output-lines";
import { Sandbox } from "../support/sandbox";

function linesOf(...blocks: Uint8Array[]) {
  const lines: string[] = [];
  const splitter = new OutputLines((line) => lines.push(line));
  for (const block of blocks) splitter.push(block);
  splitter.end();
  return lines;
}

test("lines read as a terminal leaves them", () => {
  expect(linesOf(Buffer.from("crlf\r\n\n1%\r50%\r100%\r\nlast"))).toEqual(["crlf", "", "100%", "last"]);
});

test("where the blocks are cut makes no difference", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "損", "🍐", "\r", "\n", " "), maxLength: 20 });
  await fc.assert(
    fc.property(text, (printed) => {
      const bytes = Buffer.from(printed);
      expect(linesOf(...[...bytes].map((byte) => Uint8Array.of(byte)))).toEqual(linesOf(bytes));
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test.each([['{"torn":'], ["\0\0\0\0"]])("an append after the tail %p starts on a fresh line", (tail) => {
  const path = join(new Sandbox().root, "log.jsonl");
  writeFileSync(path, `{"a":1}\n${tail}`);
  const appender = new LineAppender(path);
  appender.append(Buffer.from('{"b":2}\n'));
  appender.close();
  const lines = new JsonLines(readFileSync(path));
  expect([0, 1, 2].map((index) => lines.object(index))).toEqual([{ a: 1 }, undefined, { b: 2 }]);
});
