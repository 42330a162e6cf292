// Which params a heat map of a comparison can be drawn over.
import type { Comparison } from "./comparison";
import { NOTHING, settingOf } from "./words";

const MOST_VALUES = 40;
/** Of fewer conditions, a table shows all that there is to see. */
export const FEWEST_SCATTERED = 8;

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

/** Whether the conditions are samples rather than a grid: most cells are empty, or most values occur once. */
function areScattered(comparison: Comparison, names: string[]): boolean {
  const [most = 1, next = 1] = names.map((name) => axisValues(comparison, name).length).sort((a, b) => b - a);
  const { length } = comparison.conditions;
  return length >= FEWEST_SCATTERED && (most * next > 3 * length || most > 0.6 * length);
}

/** Undefined for scattered samples, unless `x` and `y` name two params over which they form a grid. */
export function heatMapAxes(comparison: Comparison, x?: string, y?: string): [x: string, y: string] | undefined {
  const names = heatMapParams(comparison);
  const across = names.find((name) => name === x) ?? names.find((name) => name !== y);
  const others = names.filter((name) => name !== across);
  const down = others.find((name) => name === y) ?? others[0];
  if (across === undefined || down === undefined) return undefined;
  const isChosen = across === x && down === y;
  return areScattered(comparison, isChosen ? [across, down] : comparison.varying) ? undefined : [across, down];
}
