// Which of many metrics is most likely a run's result, going by the names that people give them.

import { ERROR_NAME, soundsLikeResult, withWord } from "../../text/metric-names";
import type { IndexedRun } from "../run/run";

/** Data that is kept for choosing comes before data that is kept for the end. */
const SPLITS = [withWord("val|valid|validation|eval|dev"), withWord("test"), /^(?!.*train)/i, /^/];

/** Of the measures of quality or error that most runs have: by the data that it is of, and then quality first. */
export function likelyResult(runs: IndexedRun[]): string | undefined {
  const counts = new Map<string, number>();
  for (const run of runs) for (const name in run.metric_stats) counts.set(name, (counts.get(name) ?? 0) + 1);
  const ranked = Array.from(counts, ([name, count]) => {
    const split = SPLITS.findIndex((pattern) => pattern.test(name));
    return { name, rank: [Number(count * 2 < runs.length), split, -count, Number(ERROR_NAME.test(name)), name.length] };
  }).filter(({ name }) => soundsLikeResult(name));
  const order = (a: number[], b: number[]): number => a.map((part, at) => part - (b[at] as number)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => order(a.rank, b.rank))[0]?.name;
}
