import { expect, test } from "bun:test";
import { metadataText, parseMetadata, recordOf } from "../../src/catalog/experiments/metadata";
import { metadata } from "./files";

const parse = (text: string, id = "a") => parseMetadata("experiment.yaml", text, id);
const at = (created_at: string) => parse(metadata("a", { created_at }));

test("standard fields are read, and custom ones are kept apart from the record", () => {
  const read = parse(metadata("a", { based_on: "[c, b]", seed: "13227241893977258075", last_run: "{at: old}" }));
  expect(recordOf(read)).toEqual({
    id: "a",
    title: "About a",
    created_at: "2026-09-24T12:00:00Z",
    based_on: ["c", "b"],
  });
  expect(read.custom).toEqual({ seed: 13227241893977258075n, last_run: { at: "old" } });
  expect(parse(metadata("a")).based_on).toEqual([]);
});

test.each([
  ["document markers", `---\n${metadata("a")}...\n`],
  ["CRLF", metadata("a").replaceAll("\n", "\r\n")],
  ["a YAML 1.1 directive", `%YAML 1.1\n---\n${metadata("a")}`],
  ["a quoted timestamp", metadata("a", { created_at: '"2026-09-24T12:00:00Z"' })],
  ["a tagged timestamp", metadata("a", { created_at: "!!timestamp 2026-09-24T12:00:00Z" })],
  ["an anchor with no alias", metadata("a", { title: "&t About a" })],
  ["a quoted << key", `${metadata("a")}"<<": text\n`],
])("%s reads the same", (_name, text) => {
  expect(recordOf(parse(text))).toEqual(recordOf(parse(metadata("a"))));
});

test.each([
  ["", ":1: schema is missing"],
  ["- a\n", ":1: the file must be a mapping"],
  [`${metadata("a")}---\n${metadata("a")}`, ":5: the file holds more than one YAML document"],
  [`${metadata("a")}title: Again\n`, ":5: Map keys must be unique"],
  [metadata("a", { schema: undefined }), "schema is missing"],
  [metadata("a", { schema: "other/v1" }), ':1: schema cannot be "other/v1"'],
  [metadata("a", { schema: "expledger/v2" }), ':1: schema cannot be "expledger/v2"'],
  [metadata("a", { id: undefined }), "id is missing"],
  [metadata("a", { id: '" "' }), ":2: id: must not be blank"],
  [metadata("a", { id: "12" }), ":2: id must be text"],
  [metadata("A"), ':2: id "A" is not the folder\'s path'],
  [metadata("a "), ':2: id "a " is not the folder\'s path'],
  [metadata("a", { title: undefined }), "title is missing"],
  [metadata("a", { title: '"\\t"' }), ":3: title: must not be blank"],
  [metadata("a", { title: "true" }), ":3: title must be text"],
  [metadata("a", { created_at: undefined }), "created_at is missing"],
  [metadata("a", { based_on: "b" }), ":5: based_on must be a list"],
  [metadata("a", { based_on: '[b, ""]' }), ":5: based_on.1: must not be blank"],
  [metadata("a", { based_on: "[7]" }), ":5: based_on.0 must be text"],
  [`${metadata("a")}7: seven\n`, ":5: the key 7 is not text"],
  [metadata("a", { x: "&one 1", y: "{deep: [*one]}" }), ":6: YAML aliases are not supported"],
  [metadata("a", { "<<": "{x: 1}" }), ":5: YAML merge keys are not supported"],
  [metadata("a", { x: "[{<<: {y: 1}}]" }), ":5: YAML merge keys are not supported"],
  [`%YAML 1.1\n---\n${metadata("a", { x: "{<<: {y: 1}}" })}`, ":7: YAML merge keys are not supported"],
])("refuses %j", (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test.each([
  ["2026-09-24", "is not an RFC 3339"],
  ["2026-09-24T12:00:00", "is not an RFC 3339"],
  ["2026-09-24 12:00:00Z", "is not an RFC 3339"],
  ["2026-09-24T12:00:00+01:00:30", "is not an RFC 3339"],
  ["2026-09-24T12:00:00+24:00", "is not an RFC 3339"],
  ["2026-09-24T12:00:00+01:60", "is not an RFC 3339"],
  ["2026-02-30T12:00:00Z", "is not a date and time that exists"],
  ["2026-09-24T24:00:00Z", "is not a date and time that exists"],
  ["0001-01-01T00:00:00Z", "is the zero timestamp"],
  ["0001-01-01T01:00:00.0000000009+01:00", "is the zero timestamp"],
])("refuses the timestamp %s", (text, cause) => {
  expect(() => at(text)).toThrow(`:4: created_at "${text}" ${cause}`);
});

test("timestamps are exact to the nanosecond, and further digits are cut, not rounded", () => {
  expect(at("1970-01-01T00:00:01.0000000019Z")).toMatchObject({
    instant: 1_000_000_001n,
    created_at: "1970-01-01T00:00:01.000000001Z",
  });
  expect(at("2026-09-24T08:00:00-04:00").instant).toBe(at("2026-09-24T12:00:00Z").instant);
  expect(at("0001-01-01T00:00:00.000000001Z").instant).toBe(-62135596799999999999n);
});

test("encoding again keeps the instant, the offset and awkward text, and only the standard fields", () => {
  const fields = {
    title: '"yes: #1\\n*"',
    created_at: "2026-09-24T08:00:00.123456789-03:30",
    based_on: '["007"]',
    x: "1",
  };
  const first = parse(metadata("2026-10-06", fields), "2026-10-06");
  const text = metadataText(recordOf(first));
  expect(parse(text, "2026-10-06")).toEqual({ ...first, custom: {} });
  expect(text).toContain('id: "2026-10-06"');
});
