import { isAlive } from "../../system/ownership/liveness";
import type { StatusRecord } from "./records";

export type SearchState = StatusRecord["state"] | "crashed" | "unknown";

const MISSED_BEATS = 6;

/** The written state, but `crashed` if it says running while its engine is not alive. */
export function stateOf(status: StatusRecord | undefined): SearchState {
  if (status?.state !== "running") return status?.state ?? "unknown";
  const { owner, pid, updated_at, heartbeat_interval_s } = status;
  // hillclimb keeps the owner that we wrote when it takes a search over.
  const engine = owner && owner.pid === pid ? owner : (pid ?? 0);
  return isAlive(engine, Date.parse(updated_at), MISSED_BEATS * heartbeat_interval_s * 1000) ? "running" : "crashed";
}

export function hasEngine(status: StatusRecord | undefined): boolean {
  return stateOf(status) === "running";
}
