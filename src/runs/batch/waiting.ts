// What a batch on this machine waits for, as its runner last said.
import { readFileSync, rmSync } from "node:fs";
import { ifPresent, writeAtomic } from "../../system/files";
import { plural } from "../../text/format";
import type { Home } from "../home";
import { type BatchRecord, concurrency } from "./record";

const waitFile = (home: Home, id: string): string => `${home.batchDir(id)}/control/waits-for`;

/** Such as `a GPU: 0 is used by batch 01JB2`. */
export function noteWait(home: Home, id: string, reason: string | undefined): void {
  if (reason) writeAtomic(waitFile(home, id), reason, { sync: false });
  else rmSync(waitFile(home, id), { force: true });
}

export function waitOf(home: Home, id: string): string | undefined {
  return ifPresent(() => readFileSync(waitFile(home, id), "utf8"));
}

/** Why the batch's queued runs have not started. */
export function queueReason(home: Home, batch: BatchRecord): string {
  return `waits for ${waitOf(home, batch.id) ?? `its turn: the batch has ${plural(concurrency(batch), "run")} at a time`}`;
}
