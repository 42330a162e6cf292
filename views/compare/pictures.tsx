/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The heat map over two params, and the mean curves.
import type { ComponentChildren, JSX } from "preact";
import type { ComparedCondition, Comparison } from "../../src/query/compare/comparison";
import type { Curves } from "../../src/query/compare/curves";
import { NOTHING, Rounding, settingOf } from "../../src/query/compare/words";
import { clip } from "../../src/text/format";
import { Chart } from "../chart";

const MOST_VALUES = 40;

/** Numbers in order, then text, then its absence. */
function valuesOf({ conditions }: Comparison, name: string): string[] {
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
    .map((name) => ({ name, size: valuesOf(comparison, name).length }))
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

interface HeatMapProps {
  comparison: Comparison;
  axes: [x: string, y: string];
  children?: ComponentChildren;
}

/** Shaded by rank, so that one diverged condition does not wash out the rest. */
export function HeatMap({ comparison, axes: [x, y], children }: HeatMapProps): JSX.Element {
  const { conditions, metric, winner } = comparison;
  const rounding = new Rounding(comparison, metric);
  const cells = Map.groupBy(conditions, (row) => JSON.stringify([settingOf(row, x), settingOf(row, y)]));
  const means = [...new Set([...cells.values()].flatMap(([best]) => best?.mean ?? []))];
  const cell = (best: ComparedCondition | undefined): JSX.Element => {
    if (best?.mean == null) return <td class="muted">{best ? "no value" : ""}</td>;
    const heat = 1 - means.indexOf(best.mean) / Math.max(1, means.length - 1);
    return (
      <td
        class={best.condition === winner ? "won" : undefined}
        style={`--heat: ${heat.toFixed(3)}`}
        title={`${best.label}, n = ${best.n}`}
      >
        {rounding.number(best.mean)}
      </td>
    );
  };
  const columns = valuesOf(comparison, x);
  return (
    <figure class="chart heat-map">
      <figcaption>
        {`${metric} by ${x} and ${y}`}
        {children}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>{`${y} ↓  ${x} →`}</th>
              {columns.map((value) => (
                <th>{clip(value, 24)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {valuesOf(comparison, y).map((down) => (
              <tr>
                <th scope="row">{clip(down, 24)}</th>
                {columns.map((across) => cell(cells.get(JSON.stringify([across, down]))?.[0]))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="caption muted">
        A stronger colour is a better rank.
        {cells.size < conditions.length && " Each cell is the best mean over the other params."}
      </p>
    </figure>
  );
}

export function MeanCurves({ curves: { charts, caption } }: { curves: Curves }): JSX.Element | null {
  if (charts.length === 0) return null;
  return (
    <div>
      <div class="charts">
        {charts.map(({ metric, series }) => (
          <Chart title={`Mean ${metric}`} spec={{ series }} />
        ))}
      </div>
      <p class="caption muted">{caption}</p>
    </div>
  );
}
