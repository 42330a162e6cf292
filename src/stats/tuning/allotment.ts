// How a tuning's runs are shared between exploring and confirming.
import { FIRST_SEEDS } from "../race";

/** Two runs to choose between, and a race of two that can show something. */
export const FEWEST_TUNING_RUNS = 2 + 2 * FIRST_SEEDS;
export const USUAL_TUNING_RUNS = 60;

export interface Allotment {
  /** How many conditions are raced, the defaults among them. */
  entrants: number;
  /** The runs that are kept for that race. */
  confirming: number;
}

const MOST_CONFIRMING = 120;
/** What the winner is brought up to, if runs are left. Its interval is then a quarter as wide as after the first seeds. */
export const WINNER_SEEDS = 2 * FIRST_SEEDS;

/** For a tuning of `total` runs. The winner of more entrants is more flattered, so they get more seeds each. */
export function allot(total: number): Allotment {
  const entrants = total >= 200 ? 4 : total >= 45 ? 3 : 2;
  // The first seeds alone show only a huge gain, so a small tuning has one finalist and gives it more.
  const least = total >= 45 ? 15 : total >= 28 ? 12 : total >= 20 ? 10 : 2 * FIRST_SEEDS;
  return { entrants, confirming: Math.max(least, Math.min(MOST_CONFIRMING, Math.floor(total / 5))) };
}

/** A tenth more than the race should need is kept for it. */
const SPARE = 1.1;

/**
 * How many runs explore, of at most `most`. The time or money allowed is enough for `afforded` like those so far,
 * and a run of the race will take `slowness` times as much.
 */
export function runsToExplore(most: number, afforded: number, slowness: number): number {
  const { entrants, confirming } = allot(Math.min(most, afforded));
  return Math.max(
    entrants,
    Math.floor(Math.min(most - confirming, afforded - confirming * Math.max(1, slowness) * SPARE)),
  );
}
