import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseJson, readExactJson, stringifyJson, stringifySorted } from "../../src/system/formats/json";

const seeded = { seed: 7, numRuns: 300 };

test("integers keep every digit, both ways", () => {
  const text = '{"seed":13227241893977258075,"low":-9007199254740993,"safe":9007199254740991}';
  expect(parseJson(text)).toEqual({ seed: 13227241893977258075n, low: -9007199254740993n, safe: 9007199254740991 });
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(parseJson("9007199254740993")).toBe(9007199254740993n);
});

test("Python's bare tokens become strict strings, and the same words in strings are left alone", () => {
  const { text } = readExactJson('{"a": NaN, "b": [Infinity, -Infinity], "c": "NaN \\" NaN\\\\", "d": 1.0}');
  expect(text).toBe('{"a":"NaN","b":["Infinity","-Infinity"],"c":"NaN \\" NaN\\\\","d":1.0}');
  expect(stringifyJson([Number.NaN, 1 / 0, -1 / 0])).toBe('["NaN","Infinity","-Infinity"]');
});

test.each(["[1 2]", "[tr ue]", "{NaN: 1}", "[NaNa]", "[- 1]", "{'a': 1}", "[1,]", "", '{"a":1}x'])(
  "%p is not JSON",
  (text) => {
    expect(() => readExactJson(text)).toThrow(SyntaxError);
    expect(() => parseJson(text)).toThrow(SyntaxError);
  },
);

test("nesting is refused past its limit", () => {
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  expect(parseJson(nested(200))).toBeArray();
  expect(() => parseJson(nested(201))).toThrow("nested over 200");
});

test("any JSON value survives indenting, compacting and sorting", async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
      const compact = JSON.stringify(value);
      expect(readExactJson(JSON.stringify(value, null, "\t ")).text).toBe(compact);
      expect(JSON.parse(stringifySorted(value))).toEqual(JSON.parse(compact));
    }),
    seeded,
  );
});

test("a long integer or a number that is not finite is kept wherever it lies", async () => {
  const wrappers = fc.array(fc.constantFrom("[0,@]", '{"a":1,"b":@}', '{"toJSON":@}', '{"__proto__":@}'), {
    maxLength: 6,
  });
  const leaves = fc.constantFrom([2n ** 53n, "9007199254740992"], [-(2n ** 64n), "-18446744073709551616"]);
  await fc.assert(
    fc.property(wrappers, leaves, (layers, [value, digits]) => {
      const text = layers.reduce((inner, layer) => layer.replace("@", inner), digits);
      expect(stringifyJson(parseJson(text))).toBe(text);
      const leaf = layers.reduce((outer) => Object.values(outer).at(-1), parseJson(text));
      expect(leaf).toBe(value);
    }),
    seeded,
  );
  expect(stringifyJson({ a: [{ b: Number.NaN }], c: { toJSON: () => 1 / 0 } })).toBe(
    '{"a":[{"b":"NaN"}],"c":"Infinity"}',
  );
  expect(stringifyJson({ toJSON: () => Number.NaN })).toBe('"NaN"');
});

test("the scanner accepts exactly what the native parser does", async () => {
  const accepts = (parse: (text: string) => unknown, text: string) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  const piece = fc.constantFrom("[", "]", "{", "}", ",", ":", '"', "\\", " ", "1", "-", ".", "e", "true", '"a"', "\n");
  await fc.assert(
    fc.property(
      fc.string({ unit: piece, maxLength: 7 }),
      (text) => accepts(readExactJson, text) === accepts(JSON.parse, text),
    ),
    { ...seeded, numRuns: 5000 },
  );
});

test("records are sorted as text, even keys that look like numbers", () => {
  expect(stringifySorted({ b: { 9: [], 10: {} }, a: [1] })).toBe(
    '{\n  "a": [\n    1\n  ],\n  "b": {\n    "10": {},\n    "9": []\n  }\n}',
  );
});
