// All the lines of one chart: one metric of several runs, or its mean in several groups of runs.
import { packedMetrics } from "./cache";
import type { ChartSeries } from "./chart";
import { type Band, type MeanLine, meanLine } from "./mean";
import { countBelow, type Line, type SeriesQuery, thin, wholeLine } from "./series";

export interface LinesQuery extends SeriesQuery {
  /** For each line, the folders of its runs. */
  lines: { key: string; runDirs: string[] }[];
  /** Set for groups, whose lines are means. */
  band?: Band;
  /** Also give each smoothed line as it was logged. */
  raw?: boolean;
}

export interface Points {
  x: number[];
  y: number[];
}

export interface ChartLine extends Points, Pick<ChartSeries, "broke"> {
  key: string;
  raw?: Points;
  /** For a group: the edges of its band, and the number of values in each mean. */
  lo?: number[];
  hi?: number[];
  n?: number[];
}

/** The range, and a point on each side of it, so that the line reaches the chart's edges. */
function within({ x, y }: Line, { from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY }: SeriesQuery): Line {
  const [start, end] = [Math.max(0, countBelow(x, from) - 1), countBelow(x, to, true) + 1];
  return { x: x.subarray(start, end), y: y.subarray(start, end) };
}

function thinned<Whole extends Line | MeanLine>(line: Whole, points: number): Record<keyof Whole, number[]> {
  const kept = thin(line, points);
  const picked = Object.entries(line).map(([name, values]) => [name, kept.map((at) => values[at])]);
  return Object.fromEntries(picked);
}

function firstBreak(lines: Line[]): ChartLine["broke"] {
  const breaks = lines.flatMap(({ x, y }) => {
    let at = 0;
    while (at < y.length && Number.isFinite(y[at])) at++;
    return at < y.length ? { x: x[at] as number, value: y[at] as number } : [];
  });
  const [first] = breaks.sort((a, b) => a.x - b.x);
  return first && { ...first, runs: breaks.length };
}

/** A run that lacks the metric, or the x axis, is passed over. Each run is smoothed before a mean is taken. */
export async function readLines(query: LinesQuery, cacheDir?: string): Promise<ChartLine[]> {
  const { band, smooth, points = Number.POSITIVE_INFINITY } = query;
  const linesIn = async (runDirs: string[], asked: SeriesQuery): Promise<Line[]> => {
    const lines: Line[] = [];
    for (const runDir of runDirs) {
      const line = wholeLine(await packedMetrics(runDir, cacheDir), asked);
      if (line?.x.length) lines.push(line);
    }
    return lines;
  };
  const inRange = (line: Line): Line => within(line, query);
  const found: ChartLine[] = [];
  for (const { key, runDirs } of query.lines) {
    const lines = await linesIn(runDirs, query);
    const [only] = lines;
    if (!only) continue;
    if (band) {
      const mean = meanLine(lines.map(inRange), band, points);
      found.push({ key, ...thinned(mean, points), broke: firstBreak(lines) });
    } else {
      const [raw] = smooth && query.raw ? await linesIn(runDirs, { ...query, smooth: 0 }) : [];
      found.push({ key, ...thinned(inRange(only), points), raw: raw && thinned(inRange(raw), points) });
    }
  }
  return found;
}
