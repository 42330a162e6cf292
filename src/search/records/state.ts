import { presence, processExists } from "../../system/ownership/liveness";
import type { StatusRecord } from "./records";

export type SearchState = StatusRecord["state"] | "crashed" | "unknown";

const MISSED_BEATS = 6;

/** The written state, but `crashed` if it says running while the engine is gone or its heartbeat is stale. */
export function stateOf(status: StatusRecord | undefined): SearchState {
  if (status?.state !== "running") return status?.state ?? "unknown";
  const { owner, pid, updated_at, heartbeat_interval_s } = status;
  const fresh = Date.now() - Date.parse(updated_at) <= MISSED_BEATS * heartbeat_interval_s * 1000;
  const gone = owner && owner.pid === pid ? presence(owner) === "gone" : !(pid && pid > 0 && processExists(pid));
  return fresh && !gone ? "running" : "crashed";
}
