// A gate: whether changed code is worse than a baseline by more than a margin, from their values on shared seeds.
// Each of the two answers is a one-sided anytime-valid test, so each is wrong at most one time in twenty.
import { differenceOf, weighGains } from "./anytime";
import { isConstant } from "./contrast";
import { SEEDS_TO_TRUST_A_TIE } from "./race";
import { ALPHA, type Interval } from "./student";
import { type Goal, meanOf } from "./summary";
import { isFailing, MOST_LOST } from "./verdict";

/** One seed's values. Null where the run ended without one. */
export type SeedPair = readonly [changed: number | null, baseline: number | null];

export interface GateRules {
  goal: Goal;
  margin: number;
  /** How many seeds a side may get. */
  most: number;
}

export type GateOutcome = "no worse" | "worse" | "undecided";

export interface GateLook {
  outcome: GateOutcome;
  /** What it rests on. `repeats`: no seed changed a value. `failures` and `no baseline`: that side's runs fail. */
  grounds: "test" | "repeats" | "failures" | "no baseline";
  /** Whether more seeds are wanted. */
  isOpen: boolean;
  /** The seeds on which both have a value. The figures are over those. */
  n: number;
  changed: number | null;
  baseline: number | null;
  /** The changed code less the baseline. Each of its bounds holds with 95% confidence. */
  difference: number | null;
  bounds: Interval | null;
  /** The seeds that the changed code lost and the baseline did not. */
  lost: number;
}

/** One value cannot show that the seed changes nothing. */
export const FIRST_GATE_SEEDS = 2;

/** Shares of the most that could be staked. Small ones suit noisy gains, and the largest a run of ties. */
const STAKES = [0.2, 0.5, 0.95];

/** Whether gains of -1, 0 or 1 are shown to have a mean above `floor`: betting on that has paid twenty times over. */
function isAbove(gains: readonly number[], floor: number): boolean {
  if (floor <= -1) return true;
  const wealth = (stake: number): number =>
    gains.reduce((sum, gain) => sum * (1 + (stake * (gain - floor)) / (1 + floor)), 1);
  return meanOf(STAKES.map(wealth)) >= 1 / ALPHA;
}

type Weighed = Pick<GateLook, "outcome" | "grounds" | "bounds">;

/** `bounds` are of the gain, where positive is better. */
function weigh(ours: number[], theirs: number[], gains: number[], { margin }: GateRules, isLast: boolean): Weighed {
  const open: Weighed = { outcome: "undecided", grounds: "test", bounds: null };
  if (gains.length < FIRST_GATE_SEEDS) return open;
  const isBeyond = (gain: number): boolean => differenceOf(gain, -margin) < 0;
  const repeats: Weighed = { ...open, outcome: isBeyond(meanOf(gains)) ? "worse" : "no worse", grounds: "repeats" };
  const isFixed = isConstant(ours) && isConstant(theirs);
  // Passes and failures repeat by chance, and a t test would take a few ties for proof.
  if ([...ours, ...theirs].every((value) => value === 0 || value === 1)) {
    if (isAbove(gains, -margin)) return { ...open, outcome: "no worse" };
    const losses = gains.map((gain) => -gain);
    if (isAbove(losses, margin)) return { ...open, outcome: "worse" };
    return isLast && isConstant(gains) ? { ...repeats, grounds: isFixed ? "repeats" : "test" } : open;
  }
  if (isFixed) return repeats;
  const mayBeChance = isConstant(gains) && new Set(theirs).size < theirs.length;
  const { interval } = weighGains(gains, { sides: 1 });
  if (!interval || (mayBeChance && gains.length < SEEDS_TO_TRUST_A_TIE && !isLast)) return open;
  const outcome = isBeyond(interval[1]) ? "worse" : isBeyond(interval[0]) ? "undecided" : "no worse";
  return { ...open, outcome, bounds: interval };
}

/** `pairs` are the seeds whose runs have all ended, in an order that was set beforehand. */
export function lookAtGate(pairs: readonly SeedPair[], rules: GateRules): GateLook {
  const sign = rules.goal === "max" ? 1 : -1;
  const whole = pairs.filter((pair): pair is [number, number] => !pair.includes(null));
  const [ours, theirs] = [whole.map(([value]) => value), whole.map(([, value]) => value)];
  const gains = whole.map(([changed, baseline]) => sign * differenceOf(changed, baseline));
  const isLast = pairs.length >= rules.most;
  const lost = pairs.filter(([changed, baseline]) => changed === null && baseline !== null).length;
  const excess = lost - pairs.filter(([changed, baseline]) => changed !== null && baseline === null).length;

  let { outcome, grounds, bounds } = weigh(ours, theirs, gains, rules, isLast);
  if (isFailing(excess, whole.length) || (isLast && excess === pairs.length))
    [outcome, grounds] = ["worse", "failures"];
  else if (pairs.length >= Math.min(MOST_LOST, rules.most) && pairs.every(([, baseline]) => baseline === null))
    grounds = "no baseline";
  // Code must not pass by losing its hard seeds, and one run that the machine lost must not block it for good.
  else if (outcome === "no worse" && excess > ALPHA * pairs.length) [outcome, grounds] = ["undecided", "failures"];

  const mean = (values: number[]): number | null => (values.length > 0 ? meanOf(values) : null);
  const gain = mean(gains);
  return {
    outcome,
    grounds,
    isOpen: outcome === "undecided" && grounds !== "no baseline" && !isLast,
    n: whole.length,
    changed: mean(ours),
    baseline: mean(theirs),
    difference: gain === null ? null : sign * gain + 0,
    bounds: bounds && (sign > 0 ? bounds : [0 - bounds[1], 0 - bounds[0]]),
    lost,
  };
}
