// The best conditions' metrics over their steps: the mean of the replicates, inside its 95% interval.
import { cacheDir } from "../../system/places";
import { type ChartSeries, chartedOf } from "../series/chart";
import { readLines } from "../series/lines";
import type { CompareContext, Comparison } from "./comparison";

export interface Curves {
  charts: { metric: string; series: ChartSeries[] }[];
  /** What is drawn, and what is left out. */
  caption: string;
}

const MOST_CONDITIONS = 6;
const MOST_RUNS = 20;
const MOST_CHARTS = 4;
const POINTS = 600;

/** How many runs the means are of, which is fewer once one has ended or diverged. */
function countText(counts: number[]): string {
  const [least, most] = [Math.min(...counts), Math.max(...counts)];
  return least === most ? `n = ${most}` : `n = ${least} to ${most}`;
}

/** The compared metrics come first. A curve's colour is its condition's place in the comparison. */
export async function curvesOf({ index, env }: CompareContext, { conditions, metrics }: Comparison): Promise<Curves> {
  const drawn = conditions.slice(0, MOST_CONDITIONS);
  const ids = drawn.map((row) => (row.merged_runs ?? row.runs).slice(0, MOST_RUNS));
  const runs = await index.all({ ids: ids.flat() });
  const lines = ids.map((own, at) => ({
    key: String(at),
    runDirs: runs.filter(({ id }) => own.includes(id)).map((run) => index.reader.home.runDir(run)),
  }));
  const place = (name: string): number => {
    const at = metrics.findIndex((metric) => [name, `max(${name})`, `min(${name})`].includes(metric.name));
    return at < 0 ? metrics.length : at;
  };
  const names = chartedOf(runs).names.sort((a, b) => place(a) - place(b));
  const charts: Curves["charts"] = [];
  for (const metric of names.slice(0, MOST_CHARTS)) {
    const means = await readLines({ name: metric, lines, band: "ci", points: POINTS }, cacheDir(env));
    const series = means.map(({ key, n = [], ...line }): ChartSeries => {
      const colour = Number(key);
      return { ...line, colour, label: `${drawn[colour]?.label} (${countText(n)})` };
    });
    charts.push({ metric, series });
  }
  const which =
    drawn.length < conditions.length ? ` for the best ${drawn.length} of ${conditions.length} conditions` : "";
  const caption = `The mean of the replicates' finite values at each step${which}. A band is its 95% interval.`;
  return { charts, caption };
}
