// Which of some samples is best, if any is. The leader must beat each of the others, so no correction is needed.
import { type Contrast, contrast, type Sample, type Unit } from "./contrast";
import { ALPHA, pairsToDetect } from "./student";
import { meanOf } from "./summary";

export interface Standing {
  /** Its place among the samples that were given. */
  index: number;
  /** This sample less the leader. Null for the leader, and for an empty sample. */
  contrast: Contrast | null;
  /** Whether it is the leader, or has values and is not beaten by the leader. */
  contending: boolean;
}

export interface Judgement {
  /** Best mean first, and empty samples last. */
  standings: Standing[];
  decided: boolean;
}

export function judge(samples: readonly Sample[], goal: "min" | "max", unit: Unit): Judgement {
  const sign = goal === "max" ? 1 : -1;
  const ranked = samples
    .map((sample, index) => ({ sample, index, merit: sign * meanOf([...sample.values()]) }))
    .sort((a, b) => Number(a.sample.size === 0) - Number(b.sample.size === 0) || b.merit - a.merit || 0);
  const standings = ranked.map(({ sample, index }, place): Standing => {
    const gap = place === 0 ? null : contrast(sample, ranked[0]?.sample as Sample, unit);
    // On the keys that they share, the leader may be the worse of the two.
    const beaten = gap?.p != null && gap.p < ALPHA && sign * gap.difference < 0;
    return { index, contrast: gap, contending: sample.size > 0 && !beaten };
  });
  const rivals = standings.filter((standing) => standing.contrast);
  return { standings, decided: rivals.length > 0 && rivals.every(({ contending }) => !contending) };
}

/**
 * The sample size at which the leader would likely beat all its remaining rivals, were the differences and spreads seen
 * so far the true ones. Null if a rival could not be tested, or is exactly level.
 */
export function sizeNeeded({ standings }: Judgement): number | null {
  const open = standings.flatMap(({ contrast: gap, contending }) => (contending && gap ? [gap] : []));
  if (open.length === 0 || open.some(({ p, difference }) => p === null || difference === 0)) return null;
  const effects = open.map(({ difference, sd }) => Math.abs(difference) / (sd as number));
  return pairsToDetect(effects.reduce((least, effect) => Math.min(least, effect)));
}
