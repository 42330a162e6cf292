/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Each condition's mean inside its interval, over its runs' values, on one axis. A row of it sits in each table row.
import type { JSX } from "preact";
import type { ComparedCondition } from "../../src/query/compare/comparison";
import { formatValue } from "../../src/text/format";
import { percent, roundValues } from "../ticks";

const MOST_DOTS = 40;

export class Axis {
  private readonly low: number;
  private readonly span: number;

  /** It holds every value. An interval from two or three runs can be far wider than they are, and is cut off. */
  constructor(rows: ComparedCondition[]) {
    const values = rows
      .flatMap((row) => [row.mean, ...row.values.slice(0, MOST_DOTS)])
      .filter((value) => value !== null);
    const edges = [...values, ...rows.flatMap(({ ci95 }) => ci95 ?? [])];
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const reach = 2 * (most - least) || Number.POSITIVE_INFINITY;
    const [low, high] = [Math.max(Math.min(...edges), least - reach), Math.min(Math.max(...edges), most + reach)];
    const margin = (high - low) * 0.05 || Math.abs(high) * 0.1 || 1;
    this.low = low - margin;
    this.span = high - low + 2 * margin;
  }

  /** A percentage of the width. */
  place(value: number): string {
    return percent(Math.min(1, Math.max(0, (value - this.low) / this.span || 0)));
  }

  /** Round values, clear of the ends. */
  ticks(): number[] {
    return roundValues(this.low + this.span * 0.04, this.low + this.span * 0.96);
  }
}

export function AxisLabels({ axis, metric }: { axis: Axis; metric: string }): JSX.Element {
  return (
    <svg role="img" aria-label={`Plot of ${metric}`}>
      {axis.ticks().map((tick) => (
        <text x={axis.place(tick)} y="66%">
          {formatValue(tick)}
        </text>
      ))}
    </svg>
  );
}

interface DotsProps {
  axis: Axis;
  row: ComparedCondition;
  /** The mean of the baseline, or else of the leader. */
  reference: number | null;
}

export function Dots({ axis, row: { mean, ci95, values }, reference }: DotsProps): JSX.Element {
  const upright = (value: number, kind: string): JSX.Element => (
    <line class={kind} x1={axis.place(value)} x2={axis.place(value)} y1="0" y2="100%" />
  );
  return (
    <svg aria-hidden="true">
      {axis.ticks().map((tick) => upright(tick, "grid"))}
      {reference !== null && upright(reference, "reference")}
      {values
        .slice(0, MOST_DOTS)
        .map((value) => value !== null && <circle class="run" cx={axis.place(value)} cy="76%" r="2" />)}
      {ci95 && <line class="interval" x1={axis.place(ci95[0])} x2={axis.place(ci95[1])} y1="42%" y2="42%" />}
      {mean !== null && <circle class="mean" cx={axis.place(mean)} cy="42%" r="4.5" />}
    </svg>
  );
}
