// `--max-cost` over parallel calls and resumes: each call reserves its share in the journal before it starts.
import type { Candidate } from "../records/candidate";
import { spendingOf } from "../records/spending";
import type { Settings } from "../settings/settings";

export interface Purse {
  /** What the next call may spend: an equal part, for each free slot, of what is neither spent nor reserved. */
  share: number | undefined;
  /** Each may yet give back part of its share. */
  callsInFlight: number;
  /** What to say if the search parks at the limit. */
  reason: string;
}

/** Less than this buys nothing. */
const SMALLEST_USD = 1e-4;

export function purseOf(candidates: Candidate[], { max_cost_usd, parallel }: Settings): Purse {
  if (max_cost_usd === 0) return { share: undefined, callsInFlight: 0, reason: "" };
  const { cost_usd, reserved_usd } = spendingOf(candidates);
  const callsInFlight = candidates.filter((one) => one.status === "pending" && one.policy_meta.reserved_usd).length;
  const left = max_cost_usd - cost_usd - reserved_usd;
  const micros = Math.floor((left * 1e6) / Math.max(1, parallel - callsInFlight) + 1e-6);
  const unseen = reserved_usd > 0 && callsInFlight === 0;
  const note = unseen ? `, counting $${Number(reserved_usd.toFixed(4))} for calls that ended without a report` : "";
  return {
    share: left < SMALLEST_USD ? 0 : micros / 1e6,
    callsInFlight,
    reason: `the cost limit of $${max_cost_usd} is reached${note}; resume with a higher --max-cost`,
  };
}
