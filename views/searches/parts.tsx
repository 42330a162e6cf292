/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What the search pages share.
import type { JSX } from "preact";
import type { ChartSeries } from "../../src/query/series/chart";
import type { Curve } from "../../src/search/reading/progress";
import type { ScoreSpread, SearchView } from "../../src/search/reading/read";
import { formatScore } from "../../src/search/records/scores";
import { formatValue } from "../../src/text/format";
import { Chart } from "../chart";

export function goalOf({ metric, higher_is_better }: Pick<SearchView, "metric" | "higher_is_better">): string {
  return `${metric}, ${higher_is_better ? "higher" : "lower"} is better`;
}

export function Score({ value }: { value: number | null | undefined }): JSX.Element {
  if (typeof value !== "number") return <span class="muted">–</span>;
  return <span title={String(value)}>{formatScore(value)}</span>;
}

/** Cents, or for a small sum enough digits to tell it from nothing. */
export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

/** How many scores there are, and their standard deviation. */
export function evidenceOf({ n, spread }: ScoreSpread): string {
  return n === 0 ? "" : `n = ${n}${spread ? `, sd ${formatValue(Number(spread.toPrecision(2)))}` : ""}`;
}

export function Holdout({ holdout }: Pick<ScoreSpread, "holdout">): JSX.Element {
  return holdout?.error ? <span title={holdout.error}>failed</span> : <Score value={holdout?.score} />;
}

const UNITS: [name: string, seconds: number][] = [
  ["hours", 3600],
  ["minutes", 60],
];

interface ScoreChartProps {
  title: string;
  series: (ChartSeries & Curve)[];
  references: Record<string, number>;
  legend?: boolean;
}

export function ScoreChart({ title, series, references, legend }: ScoreChartProps): JSX.Element | null {
  if (series.every(({ x }) => x.length === 0)) return null;
  const longest = Math.max(...series.map(({ x }) => x.at(-1) ?? 0));
  const [unit, seconds] = UNITS.find(([, size]) => longest > 5 * size) ?? ["seconds", 1];
  const spec = {
    series: series.map((one) => ({ ...one, x: one.x.map((time) => time / seconds) })),
    xLabel: unit,
    rules: Object.entries(references).map(([label, y]) => ({ label, y })),
    height: 240,
    legend,
  };
  return <Chart title={title} spec={spec} />;
}

interface ActionProps {
  label: string;
  /** Under the search's JSON route. */
  to: string;
  confirm?: string;
  tone?: "primary" | "danger";
}

export function Action({ label, to, confirm, tone }: ActionProps): JSX.Element {
  const id = `do-${label.toLowerCase()}`;
  return (
    <button type="button" id={id} class={tone} hx-post={to} hx-swap="none" hx-confirm={confirm} hx-disable={`#${id}`}>
      {label}
    </button>
  );
}
