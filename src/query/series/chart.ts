// The lines of a chart and the charts of a page, as plain data.
import { spellingsOf } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { metricsWhere, valueCount } from "../run/stats";

/** An x axis that is a metric has this before its name. */
export const METRIC_AXIS = "metrics.";

/** `y` may hold null for a gap, and NaN or an infinity, as a number or as text, which are marked. */
export interface ChartSeries {
  label: string;
  x?: number[];
  y?: (number | string | null)[];
  /** The edges of a shaded band, one for each of `x`. */
  lo?: (number | null)[];
  hi?: (number | null)[];
  /** For a mean: where the first of its runs stopped being finite, and how many of them ever did. */
  broke?: { x: number; value: number; runs: number };
  /** Holds each value until the next, as a best-so-far does. */
  stepped?: boolean;
  /** Points with no line between them. */
  dots?: boolean;
  /** Its place in the palette; by default, its place in the chart. */
  colour?: number;
}

/** Whether a metric's name suggests that it counts progress, and so makes a better axis than a chart. */
export function isCounter(name: string): boolean {
  return /(^|\/)((global|num|total|input)_)*(epoch|step|iter|iteration|token|sample|flop)s?(_seen)?$/i.test(name);
}

/** What some runs can be charted by. */
export interface Charted {
  /** The metrics that one of them logged as a number more than once. Declared results are first, counters last. */
  names: string[];
  /** Changes when any of them gains a value, or when a line is of other runs. */
  version: string;
}

/** `members` names each run along with its line, where a line is of several. */
export function chartedOf(
  runs: readonly Pick<IndexedRun, "id" | "metric_stats" | "results">[],
  members = runs.map(({ id }) => id),
): Charted {
  const numeric = metricsWhere(runs, ({ count, min, last }) => count > 1 && (min !== null || String(last) === "NaN"));
  const names = numeric.filter((name) => !name.startsWith("instance/"));
  const declared = new Set(runs.flatMap((run) => Object.keys(run.results)));
  const results = new Set([...declared].flatMap((text) => [text, ...spellingsOf(text).names]));
  const place = (name: string): number => (results.has(name) ? 0 : isCounter(name) ? 2 : 1);
  const { compare } = new Intl.Collator("en", { numeric: true });
  const version = Bun.hash(`${valueCount(runs)} ${members.toSorted()}`).toString(36);
  return { names: names.sort((a, b) => place(a) - place(b) || compare(a, b)), version };
}
