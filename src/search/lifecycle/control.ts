// Stop, kill and prune, from outside the engine. With no engine alive, the caller takes its lock and its place.

import { hostname } from "node:os";
import { errno, TrialbookError } from "../../system/errors";
import { presence } from "../../system/ownership/liveness";
import type { Env } from "../../system/places";
import { waitUntil } from "../../system/wait";
import { abandonPending } from "../engine/candidates";
import { applyCommands, subtreeOf } from "../engine/commands";
import { Ledger, statusOf } from "../engine/ledger";
import { resumesAt } from "../engine/waiting";
import { Journal } from "../records/journal";
import { refOf, type SearchRecord, timestamp } from "../records/records";
import { hasEngine, type SearchState, stateOf } from "../records/state";
import type { Searches } from "../store/open";

export interface ControlOptions {
  reason?: string;
  /** Who asked, for the journal. By default `cli`. */
  source?: string;
}

export interface ControlReply {
  ref: string;
  /** False if there was nothing to stop. */
  requested: boolean;
  state: SearchState;
}

const KILL_MS = 3000;
const PRUNE_MS = 10_000;

function reply(searches: Searches, search: SearchRecord, requested: boolean): ControlReply {
  return { ref: refOf(search), requested, state: stateOf(statusOf(searches, search)) };
}

function commandOf({ reason = "", source = "cli" }: ControlOptions) {
  return { reason, source, graceful: false, requested_at: timestamp() };
}

/** Queues a stop, and waits up to `waitMs` for it. A graceful one lets the work in flight land. */
export async function stopSearch(
  searches: Searches,
  search: SearchRecord,
  { graceful = false, waitMs = 0, ...options }: ControlOptions & { graceful?: boolean; waitMs?: number } = {},
): Promise<ControlReply> {
  const isRunning = (): boolean => {
    const status = statusOf(searches, search);
    return hasEngine(status) || resumesAt(status) !== null;
  };
  if (!isRunning()) return reply(searches, search, false);
  searches.store.enqueue(search, { ...commandOf(options), action: "stop", graceful });
  await waitUntil(() => !isRunning(), waitMs, 25);
  return reply(searches, search, true);
}

/** Signals the engine only if its pid provably is the engine's, or, with no /proc to tell, its heartbeat is fresh. */
function killEngine(searches: Searches, search: SearchRecord): void {
  const status = statusOf(searches, search);
  const owner = status?.owner;
  if (!owner || !hasEngine(status)) return;
  if (presence(owner) !== "alive" && (owner.process_start !== null || owner.host !== hostname())) return;
  try {
    process.kill(owner.pid, "SIGKILL");
  } catch (error) {
    if (errno(error) !== "ESRCH") throw error;
  }
}

/** Ends the engine by force if need be, and leaves the search `stopped`. One that is done or failed stays so. */
export async function killSearch(
  searches: Searches,
  search: SearchRecord,
  env: Env,
  options: ControlOptions = {},
): Promise<ControlReply> {
  const reason = options.reason || "killed on request";
  const isGone = (): boolean => !hasEngine(statusOf(searches, search));
  const { requested, state } = await stopSearch(searches, search, { ...options, reason });
  if (!requested && ["done", "failed", "stopped"].includes(state)) return reply(searches, search, false);
  // The queued stop reaches an engine on any host; the signal is for one that has ceased to read its queue.
  if (!(await waitUntil(isGone, KILL_MS, 25))) killEngine(searches, search);
  const recorded = await waitUntil(
    () => {
      using ledger = Ledger.claim(searches, search, env);
      if (!ledger) return false;
      if (["done", "failed", "stopped"].includes(stateOf(ledger.status))) return true;
      applyCommands(ledger, "absent");
      abandonPending(ledger, "the search was killed before it was scored");
      ledger.journal.append({
        event: "control",
        action: "stop",
        graceful: false,
        applied_at: timestamp(),
        reason,
        source: options.source ?? "cli",
      });
      ledger.ship();
      ledger.leaveKnowledge();
      ledger.writeStatus({ state: "stopped", last_error: reason, current: [], updated_at: timestamp() });
      return true;
    },
    KILL_MS,
    25,
  );
  if (recorded) return reply(searches, search, true);
  const status = statusOf(searches, search);
  const hint = `A stop is queued. To force it, end process ${status?.pid} on ${status?.owner?.host ?? "its host"}.`;
  throw new TrialbookError("conflict", `the engine of ${refOf(search)} cannot be killed from here`, hint);
}

export interface PruneReply {
  ref: string;
  /** The candidate and all that descends from it. */
  pruned: string[];
  /** False if the engine has not yet taken the command, which then stays queued. */
  applied: boolean;
}

/** Marks a candidate and its descendants as never to be built on or shipped, and repoints best/. */
export async function pruneCandidate(
  searches: Searches,
  search: SearchRecord,
  candidateId: string,
  env: Env,
  options: ControlOptions = {},
): Promise<PruneReply> {
  const { store } = searches;
  const subtree = (): string[] => subtreeOf(new Journal(store, search), candidateId);
  // Refuses an unknown candidate, or the baseline, before anything is queued.
  subtree();
  store.enqueue(search, { ...commandOf(options), action: "prune", candidate_id: candidateId });
  const applied = await waitUntil(
    () => {
      if (!store.pendingCommands(search).some(({ command }) => command.candidate_id === candidateId)) return true;
      using ledger = hasEngine(statusOf(searches, search)) ? undefined : Ledger.claim(searches, search, env);
      if (!ledger) return false;
      applyCommands(ledger, "absent");
      if (ledger.status) ledger.writeStatus({});
      ledger.leaveKnowledge();
      return true;
    },
    PRUNE_MS,
    25,
  );
  return { ref: refOf(search), pruned: subtree(), applied };
}
