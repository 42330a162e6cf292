// Successive halving: at its 1st, 2nd, 4th, 8th value and so on, a run goes on only if it is in the best third of the
// latest to get there. Values are counted, since a script's own step numbers often depend on its params.
import { medianOf } from "../summary";

/** What halving needs of a run's curve. */
export interface RungCurve {
  /** The loss at each power of two; null if it was not finite. */
  rungs: (number | null)[];
  /** How many values it has had. */
  steps: number;
}

export interface EndedCurve extends RungCurve {
  /** Whether the run got to its own end. */
  whole: boolean;
}

/** As shares of a whole run. The first steps say too little, and after half of it there is little left to save. */
const [EARLIEST, LATEST] = [1 / 16, 1 / 2];
/** A model's proposals get better, so nearly every one would beat a field that still held the first, random ones. */
const MOST_PEERS = 11;
const FEWEST_PEERS = 3;
/** Whole runs, which say how long a run is. */
export const FEWEST_WHOLE = 2;

/** Whether the curve has reached a new rung. */
export function extendCurve(curve: RungCurve, loss: number): boolean {
  curve.steps++;
  if (curve.steps < 2 ** curve.rungs.length) return false;
  curve.rungs.push(Number.isFinite(loss) ? loss : null);
  return true;
}

export interface RungStanding {
  /** How many of the other runs were better at this rung, and how many got there. */
  behind: number;
  of: number;
}

/** For a curve that has just reached a rung: its standing, if it should stop. `others` are oldest first. */
export function hopelessStanding(curve: RungCurve, others: readonly EndedCurve[]): RungStanding | undefined {
  const lengths = others.flatMap(({ steps, whole }) => (whole ? steps : []));
  const length = medianOf(lengths) ?? 0;
  if (lengths.length < FEWEST_WHOLE || curve.steps < length * EARLIEST || curve.steps > length * LATEST)
    return undefined;
  const rung = curve.rungs.length - 1;
  const lossOf = ({ rungs }: RungCurve): number => rungs[rung] ?? Number.POSITIVE_INFINITY;
  const peers = others.filter(({ rungs }) => rungs[rung] != null).slice(-MOST_PEERS);
  const behind = peers.filter((peer) => lossOf(peer) < lossOf(curve)).length;
  return peers.length >= FEWEST_PEERS && 3 * behind > peers.length ? { behind, of: peers.length } : undefined;
}
