// A line of a chart, as plain data.

/** `y` may hold null for a gap, and "NaN", "Infinity" or "-Infinity", which are marked. */
export interface ChartSeries {
  label: string;
  x?: number[];
  y?: (number | string | null)[];
  /** Instead of `x` and `y`: a route that answers as /series does. */
  src?: string;
  /** The edges of a shaded band, one for each of `x`. */
  lo?: (number | null)[];
  hi?: (number | null)[];
  /** Holds each value until the next, as a best-so-far does. */
  stepped?: boolean;
  /** Points with no line between them. */
  dots?: boolean;
  /** Its place in the palette; by default, its place in the chart. */
  colour?: number;
}
