// The mean of several runs' lines, inside a band.
import { interval95 } from "../../stats/student";
import { countBelow, type Line, thin } from "./series";

/** One standard deviation each way; the mean's 95% interval; or the lowest and highest run. */
export type Band = "sd" | "ci" | "range";

export interface MeanLine extends Line {
  /** NaN where there are fewer than two values. */
  lo: Float64Array;
  hi: Float64Array;
  /** How many finite values the mean is of. */
  n: Float64Array;
}

function startsWith(whole: Float64Array, part: Float64Array): boolean {
  for (let at = 0; at < part.length; at++) if (part[at] !== whole[at]) return false;
  return true;
}

/** Where means are taken. `turn` counts the earlier points that share an x, as those of one epoch do. */
interface Grid {
  x: Float64Array;
  turn: Float64Array;
}

/** Every step, if the runs logged at the same ones. Otherwise those that thinning keeps, so that no run's spike is lost. */
function gridOf(lines: Line[], points: number): Grid {
  const longest = lines.reduce((most, line) => (line.x.length > most.x.length ? line : most));
  const turnAt = ({ x }: Line, at: number): number => (x[at] === x[at - 1] ? at - countBelow(x, x[at] as number) : 0);
  if (lines.every(({ x }) => startsWith(longest.x, x))) {
    return { x: longest.x, turn: longest.x.map((_, at) => turnAt(longest, at)) };
  }
  const share = Math.max(5, Math.ceil(points / lines.length));
  const kept = lines
    .flatMap((line) =>
      thin(line, line === longest ? points : share).map((at) => ({ x: line.x[at] as number, turn: turnAt(line, at) })),
    )
    .sort((a, b) => a.x - b.x || a.turn - b.turn)
    .filter(({ x, turn }, at, all) => x !== all[at - 1]?.x || turn !== all[at - 1]?.turn);
  return { x: Float64Array.from(kept, ({ x }) => x), turn: Float64Array.from(kept, ({ turn }) => turn) };
}

/**
 * A run counts from its first step to its last, with the latest value that it logged. Values that are not finite are
 * left out, and where there are only such, the mean is one of them. Points that share an x are matched in their order.
 * `points` bounds the work where steps differ.
 */
export function meanLine(lines: Line[], band: Band, points: number): MeanLine {
  const { x, turn } = gridOf(lines, points);
  const filled = (value: number): Float64Array => new Float64Array(x.length).fill(value);
  const [n, y, squares] = [filled(0), filled(Number.NaN), filled(0)];
  const [lo, hi] = [filled(Number.POSITIVE_INFINITY), filled(Number.NEGATIVE_INFINITY)];
  for (const line of lines) {
    const last = line.x.at(-1) as number;
    for (let at = 0, below = 0, own = -1; at < x.length && (x[at] as number) <= last; at++) {
      while ((line.x[below] as number) < (x[at] as number)) below++;
      const most = Math.min(below + (turn[at] as number), line.x.length - 1);
      while (own < most && (line.x[own + 1] as number) <= (x[at] as number)) own++;
      if (own < 0) continue;
      const value = line.y[own] as number;
      if (n[at] === 0) y[at] = value;
      if (!Number.isFinite(value)) continue;
      const count = (n[at] as number) + 1;
      const gap = value - (y[at] as number);
      const mean = (y[at] as number) + gap / count;
      n[at] = count;
      y[at] = mean;
      squares[at] = (squares[at] as number) + gap * (value - mean);
      if (value < (lo[at] as number)) lo[at] = value;
      if (value > (hi[at] as number)) hi[at] = value;
    }
  }
  for (let at = 0; at < x.length; at++) {
    const [count, mean] = [n[at] as number, y[at] as number];
    const sd = Math.sqrt((squares[at] as number) / (count - 1));
    if (count < 2) [lo[at], hi[at]] = [Number.NaN, Number.NaN];
    else if (band === "sd") [lo[at], hi[at]] = [mean - sd, mean + sd];
    else if (band === "ci") [lo[at], hi[at]] = interval95(mean, sd / Math.sqrt(count), count - 1);
  }
  return { x, y, lo, hi, n };
}
