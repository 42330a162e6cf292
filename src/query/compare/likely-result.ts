// Which of many metrics is most likely a run's result, going by the names that people give them.

import { ERROR_NAME, soundsLikeResult, TEST_WORDS, VALIDATION_WORDS, withWord } from "../../text/metric-names";
import type { IndexedRun } from "../run/run";
import { metricNames, statsOf } from "../run/stats";

/** Data that is kept for choosing comes before data that is kept for the end. */
const SPLITS = [withWord(VALIDATION_WORDS), withWord(TEST_WORDS), /^(?!.*train)/i, /^/];

/** Of the measures of quality or error that most runs have: by the data that it is of, and then quality first. */
export function likelyResult(runs: IndexedRun[]): string | undefined {
  const names = [...metricNames(runs)].filter(soundsLikeResult);
  const ranked = names.map((name) => {
    const count = runs.filter((run) => statsOf(run, name)).length;
    const split = SPLITS.findIndex((pattern) => pattern.test(name));
    return { name, rank: [Number(count * 2 < runs.length), split, -count, Number(ERROR_NAME.test(name)), name.length] };
  });
  const order = (a: number[], b: number[]): number => a.map((part, at) => part - (b[at] as number)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => order(a.rank, b.rank))[0]?.name;
}
