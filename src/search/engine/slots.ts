// Machine-wide slots, so that many searches together do not run more agents than the user allowed.
import { join } from "node:path";
import { tryLock } from "../../system/ownership/lock";
import { cacheDir, type Env } from "../../system/places";

const RETRY_MS = 250;

/** Waits for one of `count` slots, which a holder's death frees. Undefined if `wanted` turns false first. */
export async function takeSlot(env: Env, count: number, wanted: () => boolean): Promise<Disposable | undefined> {
  for (; wanted(); await Bun.sleep(RETRY_MS)) {
    for (let slot = 0; slot < count; slot++) {
      const lock = tryLock(join(cacheDir(env), "agent-slots", `slot-${String(slot).padStart(2, "0")}`));
      if (lock) return lock;
    }
  }
  return undefined;
}
