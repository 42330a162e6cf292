// Hears how each call of the agent went, and says when more calls would be of no use.

import type { AgentFailure } from "../agents/agent";
import type { Settings } from "../settings/settings";
import type { Ending } from "./ending";
import type { Ledger } from "./ledger";
import { purseOf } from "./purse";
import { retryTime } from "./waiting";
import type { Work } from "./work";
import { parksSearch } from "./writing";

const FAILURES_TO_PARK = 3;
const IDLE_CALLS_TO_PARK = 8;

const parked = (reason: Ending["reason"]): Ending => ({ state: "parked", reason });

export class CallWatch {
  private failures = 0;
  private idleCalls = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly settings: Settings,
    private readonly agent: Work["agent"],
  ) {}

  /** Undefined if the search may go on. A call that fails once the time is up is not held against the agent. */
  hear(candidateId: string, failure: AgentFailure | undefined, hasTime: boolean): Ending | undefined {
    if (!failure) return this.afterSuccess(candidateId);
    const [{ settings }, { journal }] = [this, this.ledger];
    if (parksSearch(failure)) {
      const waiting = settings.wait && failure.kind === "rate_limited";
      const retryAt = waiting ? retryTime(failure.retryAt, journal.all, settings.parallel) : failure.retryAt;
      return { ...parked(failure.message), retryAt, waiting };
    }
    if (failure.kind === "over_budget") {
      // A call that spent its share brings the limit nearer. One that could not begin would be made again and again.
      const { cost_usd } = this.ledger.candidate(candidateId).backend;
      return cost_usd ? undefined : parked(purseOf(journal.all, settings).reason);
    }
    if (failure.kind === "aborted" || !hasTime || ++this.failures < FAILURES_TO_PARK) return undefined;
    return parked(`${FAILURES_TO_PARK} agent calls failed in a row; the last: ${failure.message}`);
  }

  private afterSuccess(candidateId: string): Ending | undefined {
    const { backend, status } = this.ledger.candidate(candidateId);
    const { max_cost_usd, max_tokens } = this.settings;
    this.failures = 0;
    this.idleCalls = status === "abandoned" ? this.idleCalls + 1 : 0;
    if (this.idleCalls >= IDLE_CALLS_TO_PARK)
      return parked(`${IDLE_CALLS_TO_PARK} agent calls in a row changed no editable file`);
    const unknown =
      (max_cost_usd > 0 && backend.cost_usd == null && "cost") ||
      (max_tokens > 0 && backend.total_tokens == null && "tokens");
    if (!unknown || backend.error_kind || this.agent.builtIn) return undefined;
    return parked(`the agent reported no ${unknown}, so that limit cannot be kept`);
  }
}
