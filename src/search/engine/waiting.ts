// `--wait`: a search that a rate limit parked goes on by itself. Its process holds no lock meanwhile.
import { presence } from "../../system/ownership/liveness";
import type { Candidate } from "../records/candidate";
import type { StatusRecord } from "../records/records";

const SHORTEST_MS = 1000;
const BACKOFF_MS = { first: 60_000, most: 1_800_000 };

/** When the process that waits will resume the search. Null if none waits. */
export function resumesAt(status: StatusRecord | undefined): string | null {
  const waits = status?.state === "parked" && status.waiting && status.owner && presence(status.owner) !== "gone";
  return (waits && status.retry_at) || null;
}

/** The time that the provider named. Without one, a minute, doubled for each further refusal in a row. */
export function retryTime(named: Date | undefined, candidates: Candidate[], parallel: number, now = Date.now()): Date {
  const streak = candidates.length - 1 - candidates.findLastIndex((one) => one.backend.error_kind !== "rate_limited");
  const doubling = 2 ** Math.max(0, Math.ceil(streak / parallel) - 1);
  if (!named) return new Date(now + Math.min(BACKOFF_MS.first * doubling, BACKOFF_MS.most));
  // A time that is always past must not make a busy loop.
  return new Date(Math.max(named.getTime(), now + Math.min(SHORTEST_MS * doubling, BACKOFF_MS.most)));
}
