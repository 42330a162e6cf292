// The batches that ended though nobody meant them to: their runner was killed, or the machine shut down.
import { existsSync, statSync, writeFileSync } from "node:fs";
import { TrialbookError } from "../../system/errors";
import type { Home } from "../home";
import { type BatchRecord, batchIds, batchStopRequests, hasBatchEnded, readBatch, slotKey } from "./record";
import { type BatchStatus, batchStatus } from "./status";
import { successorOf } from "./steering";

const terminatedMarker = (home: Home, id: string): string => `${home.batchDir(id)}/control/terminated`;

/** Says that its runner got TERM or HUP, as at a shutdown or a lost connection. */
export function markBatchTerminated(home: Home, id: string): void {
  writeFileSync(terminatedMarker(home, id), "");
}

export const wasCutOff = (home: Home, id: string): boolean =>
  (!hasBatchEnded(home, id) || existsSync(terminatedMarker(home, id))) && !batchStopRequests(home, id).all;

/** The batch that this one was to take over from and did not, since the command that resumed it was killed in between. */
export function unclaimedBy(home: Home, { id, steering }: BatchRecord): string | undefined {
  const earlier = steering?.earlier?.at(-1);
  if (!earlier || hasBatchEnded(home, id) || !existsSync(home.batchDir(earlier))) return undefined;
  return successorOf(home, earlier) === id ? undefined : earlier;
}

/** `later` holds the slots that later batches have taken on, whatever came of them there. */
function hasWorkLeft({ state, steering, runs }: BatchStatus, later: ReadonlySet<string>): boolean {
  if (!state.startsWith("interrupted")) return false;
  if (steering) return steering.resumed_as === null;
  return runs.some((run) => /^(cancelled|interrupted)/.test(run.state) && !later.has(slotKey(run)));
}

/** This user's, oldest first. Those on Slurm are not among them, since they do not end with this machine. */
export function cutOffBatches(home: Home, onDamage: (id: string, error: TrialbookError) => void): BatchRecord[] {
  const later = new Set<string>();
  const found: BatchRecord[] = [];
  for (const id of batchIds(home).sort().reverse()) {
    const isOurs = statSync(home.batchDir(id), { throwIfNoEntry: false })?.uid === process.getuid?.();
    try {
      const batch = readBatch(home, id);
      if (!batch) continue;
      const isCandidate = isOurs && !batch.settings.slurm && wasCutOff(home, id) && !unclaimedBy(home, batch);
      if (isCandidate && hasWorkLeft(batchStatus(home, batch), later)) found.push(batch);
      for (const run of batch.runs) later.add(slotKey(run));
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      if (isOurs) onDamage(id, error);
    }
  }
  return found.reverse();
}
