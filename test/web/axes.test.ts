import { expect, test } from "bun:test";
import { formatPlace } from "../../public/chart/numbers.js";
import { Axis } from "../../views/compare/dot-plot";

test("a place on a chart's x axis reads in full if it is a step, and by its digits if it is small", () => {
  const places = [0, 1e-4, 0.00125, 2.5, 12_345_678];
  expect(places.map(formatPlace)).toEqual(["0", "1e-4", "0.00125", "2.5", "12,345,678"]);
});

test("a dot plot with no value has no ticks", () => {
  expect(new Axis([]).ticks()).toEqual([]);
});
