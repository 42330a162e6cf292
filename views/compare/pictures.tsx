/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The heat map over two params, and the mean curves.
import type { ComponentChildren, JSX } from "preact";
import type { ComparedCondition, Comparison } from "../../src/query/compare/comparison";
import type { Curves } from "../../src/query/compare/curves";
import { axisValues } from "../../src/query/compare/heat-map";
import { Rounding, settingOf } from "../../src/query/compare/words";
import { clip } from "../../src/text/format";
import { Chart } from "../chart";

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
        {rounding.number(best.mean, best.sd)}
      </td>
    );
  };
  const columns = axisValues(comparison, x);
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
            {axisValues(comparison, y).map((down) => (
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
