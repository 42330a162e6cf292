// Whether a tuning has done better than the defaults.
import type { Contrast } from "../contrast";
import { ALPHA } from "../student";
import type { Goal } from "../summary";

/** `gap` is the race's leader less the defaults, by the anytime rule. */
export function isGain({ p, difference }: Contrast, goal: Goal): boolean {
  return p !== null && p < ALPHA && (goal === "max" ? difference > 0 : difference < 0);
}
