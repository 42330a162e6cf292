import { expect, test } from "bun:test";
import { parseDuration } from "../../src/text/duration";

test.each([
  [90, 90],
  ["90", 90],
  ["1.5h", 5400],
  ["1h 30m", 5400],
  ["2H", 7200],
  ["2 days", 172_800],
  ["250ms", 0.25],
])("%p is %p seconds", (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test.each(["1:30", "2 lightyears", "-5s", "soon", "", "1,5h", "1h 5 parsecs"])("%p is refused", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
