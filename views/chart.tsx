/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import { h, type JSX } from "preact";
import type { ChartSeries } from "../src/query/series/chart";

export interface ChartSpec {
  series: ChartSeries[];
  xLabel?: string;
  /** Horizontal reference lines. The y axis always reaches them. */
  rules?: { y: number; label?: string }[];
  /** A logarithmic y axis, whatever the page's ChartControls say. */
  log?: boolean;
  /** False where the page has a key to the colours; the values then show only under the pointer. */
  legend?: boolean;
  /** In pixels. */
  height?: number;
  /** When this changes, the routes are asked again. */
  version?: string | number;
}

/** Drawn by public/chart.js once it scrolls into view. */
export function Chart({ title, spec }: { title: string; spec: ChartSpec }): JSX.Element {
  // A chart that fetches keeps its element, and so its zoom, when a refresh adds another before it.
  const fetched = spec.series[0]?.src;
  return (
    <figure class="chart" id={fetched && `chart-${Bun.hash(title + fetched).toString(36)}`}>
      <figcaption>{title}</figcaption>
      {h("line-chart", { "data-spec": JSON.stringify(spec), "hx-morph-skip-children": "" })}
    </figure>
  );
}

/** Sets the view of every chart on the page, and keeps it in the address. Time and smoothing need series with a route. */
export function ChartControls(): JSX.Element {
  return h(
    "chart-controls",
    { id: "chart-controls", "hx-morph-skip": "" },
    <form class="toolbar">
      <label>
        X axis
        <select name="x">
          <option value="">step</option>
          <option value="time">time</option>
        </select>
      </label>
      <label>
        Smoothing
        <select name="smooth">
          <option value="">none</option>
          {["0.6", "0.9", "0.99", "0.999"].map((weight) => (
            <option>{weight}</option>
          ))}
        </select>
      </label>
      <label>
        <input type="checkbox" name="log" value="1" />
        Log scale
      </label>
      <span class="muted hint">Drag to zoom, double-click to go back</span>
    </form>,
  );
}
