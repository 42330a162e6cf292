// The time between a rate limit and the resume that `--wait` makes.
import { messageOf } from "../../system/errors";
import type { Env } from "../../system/places";
import { waitUntil } from "../../system/wait";
import { type SearchRecord, timestamp } from "../records/records";
import type { Searches } from "../store/open";
import { applyCommands } from "./commands";
import type { Ending } from "./ending";
import { Ledger, statusOf } from "./ledger";

const POLL_MS = 200;

/** Resolves to nothing when it is time to go on, or to how things stand if the search was stopped or taken over first. */
export async function waitOut(
  searches: Searches,
  search: SearchRecord,
  { reason, retryAt = new Date() }: Ending,
  { env, signal, say }: { env: Env; signal?: AbortSignal; say?(line: string): void },
): Promise<Ending | undefined> {
  say?.(`Parked until ${retryAt.toLocaleString("sv")}`);
  let ending: Ending | undefined;
  const isOver = (): boolean => {
    const status = statusOf(searches, search);
    if (status?.state !== "parked" || status.pid !== process.pid) {
      ending = { state: status?.state === "stopped" ? "stopped" : "parked", reason };
      return true;
    }
    const asked = searches.store.pendingCommands(search).some(({ command }) => command.action === "stop");
    if (!asked && !signal?.aborted) return Date.now() >= retryAt.getTime();
    using ledger = Ledger.claim(searches, search, env);
    if (!ledger) return false;
    const [stop] = applyCommands(ledger, "running").stops;
    ending = { state: "stopped", reason: stop ? stop.reason || "stopped on request" : messageOf(signal?.reason) };
    ledger.writeStatus({ state: "stopped", last_error: ending.reason, waiting: false, updated_at: timestamp() });
    return true;
  };
  await waitUntil(isOver, Number.POSITIVE_INFINITY, POLL_MS);
  return ending;
}
