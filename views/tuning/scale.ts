// Where values lie in the pictures of a landscape.
import type { Landscape, Spot } from "../../src/query/tuning/landscape";
import { evenlySpaced } from "../../src/stats/range";
import { coordinateOf, type SpaceAxis } from "../../src/stats/tuning/axes";
import { clip, formatValue } from "../../src/text/format";
import { roundValues } from "../ticks";

export interface Tick {
  /** From 0 to 1. */
  at: number;
  label: string;
}

/** How far beyond the poorer quartile the axis reaches, in that quartile's distance from the best value. */
const REACH = 2;

/** The metric's axis. A few runs that diverged would flatten all the others, so they lie at its end. */
export class ValueScale {
  /** Best first. */
  readonly ranked: Spot[];
  private readonly low: number;
  private readonly high: number;

  constructor({ spots, goal }: Landscape) {
    const sign = goal === "max" ? -1 : 1;
    this.ranked = spots
      .filter(({ value }) => value !== null)
      .sort((a, b) => sign * (Number(a.value) - Number(b.value)));
    const valueAt = (share: number): number => this.ranked[Math.floor(share * (this.ranked.length - 1))]?.value ?? 0;
    const [best, poor, worst] = [valueAt(0), valueAt(0.75), valueAt(1)];
    const fence = poor + REACH * (poor - best);
    const end = poor !== best && sign * (worst - fence) > 0 ? fence : worst;
    [this.low, this.high] = [Math.min(best, end), Math.max(best, end)];
  }

  isBeyond(value: number): boolean {
    return value < this.low || value > this.high;
  }

  /** From 0 to 1. */
  place(value: number): number {
    return this.high > this.low ? Math.min(1, Math.max(0, (value - this.low) / (this.high - this.low))) : 0.5;
  }

  ticks(): Tick[] {
    return roundValues(this.low, this.high).map((value) => ({ at: this.place(value), label: formatValue(value) }));
  }
}

function markedValues(axis: Exclude<SpaceAxis, { values: unknown }>): number[] {
  const { low, high, log, whole } = axis;
  if (!log) return roundValues(low, high, whole ? 1 : 0);
  const [first, last] = [Math.ceil(Math.log10(low) - 1e-9), Math.floor(Math.log10(high) + 1e-9)];
  if (last - first < 2)
    return evenlySpaced(axis, 3).map((value, at) => (at === 1 ? Number(value.toPrecision(2)) : value));
  const every = Math.ceil((last - first) / 3);
  return Array.from({ length: Math.floor((last - first) / every) + 1 }, (_, at) => Number(`1e${first + at * every}`));
}

const MOST_LABELS = 6;

export function ticksOf(axis: SpaceAxis): Tick[] {
  const values = "values" in axis ? axis.values : markedValues(axis);
  const every = Math.ceil(values.length / MOST_LABELS);
  const width = Math.floor(40 / Math.min(MOST_LABELS, values.length));
  return values.flatMap((value, index) => {
    const at = index % every === 0 ? coordinateOf(axis, value) : undefined;
    const text = formatValue(value);
    return at === undefined ? [] : { at, label: typeof value === "number" ? text : clip(text, Math.min(14, width)) };
  });
}
