import type { Candidate } from "./candidate";

export interface Spending {
  /** Trials, but for the first of the baseline and of the seed. Repeats on fresh seeds are not trials. */
  evaluations: number;
  tokens: number;
  cost_usd: number;
  /** What may have been spent besides: the shares of calls in flight, and of those that never reported a cost. */
  reserved_usd: number;
}

export function isGiven({ operator }: Pick<Candidate, "operator">): boolean {
  return operator === "baseline" || operator === "seed";
}

function reservedBy({ status, backend: { cost_usd }, policy_meta: { reserved_usd = 0 } }: Candidate): number {
  return status === "pending" || cost_usd == null ? Math.max(0, reserved_usd - (cost_usd ?? 0)) : 0;
}

/** Pruned candidates count: they were paid for. */
export function spendingOf(candidates: Candidate[]): Spending {
  const spent = { evaluations: 0, tokens: 0, cost_usd: 0, reserved_usd: 0 };
  for (const candidate of candidates) {
    spent.evaluations += Math.max(0, candidate.trials.length - Number(isGiven(candidate)));
    spent.tokens += candidate.backend.total_tokens ?? 0;
    spent.cost_usd += candidate.backend.cost_usd ?? 0;
    spent.reserved_usd += reservedBy(candidate);
  }
  return spent;
}

/** How many candidates there are of each kind, as status.json has it. */
export function countsOf(
  candidates: Candidate[],
): Record<"total" | "passing" | "failing" | "buggy" | "pruned", number> {
  const counts = { total: candidates.length, passing: 0, failing: 0, buggy: 0, pruned: 0 };
  for (const { status, pruned } of candidates) {
    if (status === "passing" || status === "failing" || status === "buggy") counts[status]++;
    if (pruned) counts.pruned++;
  }
  return counts;
}
