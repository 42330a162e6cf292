// Which params a heat map of a comparison can be drawn over.
import type { Comparison } from "./comparison";
import { NOTHING, settingOf } from "./words";

const MOST_VALUES = 40;

/** Numbers in order, then text, then its absence. */
export function axisValues({ conditions }: Comparison, name: string): string[] {
  const rank = (value: string): number => (value === NOTHING ? 2 : Number(Number.isNaN(Number(value))));
  return [...new Set(conditions.map((row) => settingOf(row, name)))].sort(
    (a, b) => rank(a) - rank(b) || Number(a) - Number(b) || a.localeCompare(b, "en", { numeric: true }),
  );
}

/** The params that have few enough values to be an axis, those with the most first. A baseline's origin is not one. */
export function heatMapParams(comparison: Comparison): string[] {
  const { varying, experiment } = comparison;
  return varying
    .filter((name) => experiment === null || name !== "experiment")
    .map((name) => ({ name, size: axisValues(comparison, name).length }))
    .filter(({ size }) => size <= MOST_VALUES)
    .sort((a, b) => b.size - a.size)
    .map(({ name }) => name);
}

export function heatMapAxes(comparison: Comparison, x?: string, y?: string): [x: string, y: string] | undefined {
  const names = heatMapParams(comparison);
  const across = names.find((name) => name === x) ?? names.find((name) => name !== y);
  const others = names.filter((name) => name !== across);
  const down = others.find((name) => name === y) ?? others[0];
  return across === undefined || down === undefined ? undefined : [across, down];
}
