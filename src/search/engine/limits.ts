// Whether a search may start another attempt.
import { formatDuration } from "../../text/format";
import type { Candidate } from "../records/candidate";
import { spendingOf } from "../records/spending";
import type { Settings } from "../settings/settings";
import { purseOf } from "./purse";

export interface ReachedLimit {
  cause: string;
  /** The flag that raises it. */
  flag: string;
  /** How the search ends there. */
  state: "done" | "parked";
}

/** The time until the margin, in which no new work starts. */
export function secondsOpen({ stop_margin_s, budget_s }: Settings, spentSeconds: number): number {
  return budget_s - spentSeconds - Math.min(stop_margin_s, budget_s / 10);
}

export const reaches = (spent: number, limit: number): boolean => limit > 0 && spent >= limit;

export function limitReached(all: Candidate[], settings: Settings, spentSeconds: number): ReachedLimit | undefined {
  const { evaluations, tokens } = spendingOf(all);
  const { budget_s, max_evaluations, max_tokens, max_cost_usd } = settings;
  const done = (what: string, flag: string): ReachedLimit => ({ cause: `it has used ${what}`, flag, state: "done" });
  if (secondsOpen(settings, spentSeconds) <= 0) return done(`its ${formatDuration(budget_s)}`, "--budget");
  if (reaches(evaluations, max_evaluations)) return done(`its ${max_evaluations} evaluations`, "--max-evaluations");
  if (reaches(tokens, max_tokens)) return done(`its ${max_tokens} tokens`, "--max-tokens");
  const { share, callsInFlight } = purseOf(all, settings);
  // A call that could not begin on its share would not begin on the same share now.
  const refused = all.at(-1)?.policy_meta.refused_usd ?? 0;
  if (share === undefined || callsInFlight > 0 || share > refused) return undefined;
  return { cause: `too little is left of its $${max_cost_usd}`, flag: "--max-cost", state: "parked" };
}
