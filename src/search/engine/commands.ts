// The queue of stops and prunes. Each is journaled before it is acknowledged, so it takes effect exactly once.
import { TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { findCandidate, type Journal, snapshot } from "../records/journal";
import { timestamp } from "../records/records";
import type { Ledger } from "./ledger";

/** The ids of a candidate and all that descends from it or combines it. The baseline is refused. */
export function subtreeOf(journal: Journal, id: string): string[] {
  if (findCandidate(journal, id).operator === "baseline") {
    throw new TrialbookError("usage", `${id} is the baseline, which cannot be pruned`, "Prune one of its children.");
  }
  const ids = new Set<string | null>([id]);
  for (const { candidate_id, parent_id, policy_meta } of journal.all) {
    if ([parent_id, ...(policy_meta.inspiration_ids ?? [])].some((source) => ids.has(source))) ids.add(candidate_id);
  }
  return [...ids] as string[];
}

export interface Applied {
  stops: { graceful: boolean; reason: string }[];
  pruned: string[];
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");

function prune({ journal }: Ledger, command: JsonObject, control: object): string[] {
  const candidate_id = text(command.candidate_id);
  const fresh = subtreeOf(journal, candidate_id).filter((id) => !findCandidate(journal, id).pruned);
  const marked = { pruned: true, pruned_reason: text(command.reason) || `pruned with ${candidate_id}` };
  const snapshots = fresh.map((id) => snapshot({ ...findCandidate(journal, id), ...marked }));
  journal.append(...snapshots, { ...control, candidate_id, pruned: fresh });
  return fresh;
}

/** With no engine running, a stop was meant for one that is gone, and is dropped. */
export function applyCommands(ledger: Ledger, engine: "running" | "absent"): Applied {
  const { journal, search, searches } = ledger;
  const applied: Applied = { stops: [], pruned: [] };
  for (const { id, command } of searches.store.pendingCommands(search)) {
    const { action } = command;
    const reason = text(command.reason);
    const source = text(command.source) || "cli";
    const control = { event: "control", command_id: id, action, applied_at: timestamp(), reason, source };
    const reject = (why: string): void =>
      journal.append({ event: "command_rejected", command_id: id, reason: why, recorded_at: timestamp() });

    if (journal.controls.some(({ command_id }) => command_id === id)) {
      if (action === "prune") ledger.ship();
    } else if (action === "prune") {
      try {
        applied.pruned.push(...prune(ledger, command, control));
        ledger.ship();
      } catch (error) {
        if (!(error instanceof TrialbookError)) throw error;
        reject(error.message);
      }
    } else if (action !== "stop") {
      reject("it is neither a stop nor a prune");
    } else if (engine === "running") {
      const graceful = command.graceful !== false;
      journal.append({ ...control, graceful });
      applied.stops.push({ graceful, reason });
    }
    searches.store.acknowledge(search, id);
  }
  return applied;
}
