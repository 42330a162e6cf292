// A value is replaced once a later writer in its folder goes back to its step, or to one before.

import type { EventFileOptions } from "./event-file";

/** What one writer logged between restarts. */
export interface Stretch {
  /** The step that it said it went on from. */
  from: number;
  /** By tag. */
  steps: Map<string, { first: number; highest: number }>;
}

/** The options with which one file's reader adds its stretches to `stretches`. */
export function noting(stretches: Stretch[]): Required<Pick<EventFileOptions, "onRestart" | "keeps">> {
  let steps: Stretch["steps"];
  const onRestart = (from: number): void => {
    steps = new Map();
    stretches.push({ from, steps });
  };
  onRestart(Number.POSITIVE_INFINITY);
  return {
    onRestart,
    keeps(tag, step) {
      const known = steps.get(tag);
      if (known) known.highest = Math.max(known.highest, step);
      else steps.set(tag, { first: step, highest: step });
      return true;
    },
  };
}

/** The step from which the `later` stretches replace a tag's values. */
export const replacedFrom = (later: Stretch[], tag: string): number =>
  later.reduce((end, { from, steps }) => Math.min(end, from, steps.get(tag)?.first ?? end), Number.POSITIVE_INFINITY);

/** Those with a value that is replaced. `stretches` are one folder's, oldest first. */
export function replacedTags(stretches: Stretch[]): string[] {
  return stretches.flatMap(({ steps }, at) => {
    const later = stretches.slice(at + 1);
    return [...steps].flatMap(([tag, { highest }]) => (highest >= replacedFrom(later, tag) ? [tag] : []));
  });
}
