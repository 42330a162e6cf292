/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import { h, type JSX } from "preact";

/** `y` may hold null for a gap, and "NaN", "Infinity" or "-Infinity", which are marked. */
export interface ChartSeries {
  label: string;
  x?: number[];
  y?: (number | string | null)[];
  /** Instead of `x` and `y`: a route that answers as /series does. */
  src?: string;
}

export interface ChartSpec {
  series: ChartSeries[];
  xLabel?: string;
  /** When this changes, the routes are asked again. */
  version?: string | number;
}

/** Drawn by public/chart.js once it scrolls into view. */
export function Chart({ title, spec }: { title: string; spec: ChartSpec }): JSX.Element {
  return (
    <figure class="chart" id={`chart-${Bun.hash(title).toString(36)}`}>
      <figcaption>{title}</figcaption>
      {h("line-chart", { "data-spec": JSON.stringify(spec), "hx-morph-skip-children": "" })}
    </figure>
  );
}
