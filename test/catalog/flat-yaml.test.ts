import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readFlatYaml } from "../../src/catalog/flat-yaml";
import { YamlFile } from "../../src/system/formats/yaml";
import { metadata } from "./files";

const pieces = [
  ..."ae019é .:#-\"'\\[{,&*!|>%@~_+\t\r\u00a0\u0085\ufeff",
  "true",
  "Null",
  "0x",
  "0o",
  "e3",
  "9007199254740993",
];
const value = fc.oneof(
  fc.constantFrom("a", "1", '"b"'),
  fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((list) => list.join("")),
  fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((list) => `"${list.join("")}"`),
);
const start = fc.constantFrom("a: ", "b: ", "c: 1", "d: x", "e:\n- ", "f:\n  - ", "null: ", "- ", "  - ", " ");
const file = fc.array(fc.tuple(start, value, fc.constantFrom("\n", "\r\n", "\n\n")), { minLength: 1, maxLength: 3 });

test("whatever the short cut reads, the full parser reads the same", async () => {
  let taken = 0;
  const property = fc.property(file, (lines) => {
    const text = lines.flat().join("");
    const flat = readFlatYaml(text);
    if (!flat) return;
    taken++;
    expect(flat).toEqual(new YamlFile("a.yaml", text).document.toJS() ?? {});
  });
  await fc.assert(property, { seed: 1, numRuns: 20_000 });
  expect(taken).toBeGreaterThan(1000);
  expect(readFlatYaml(`${metadata("a")}based_on:\n  - 20260920-reference\nseed: 123\n`)).toMatchObject({ seed: 123 });
});
