// The signals by which a user or the system asks this process to end.
import { readFileSync } from "node:fs";
import { ifPresent } from "../files";

/**
 * Ask before handling any. SIGHUP is left out under `nohup`, since a handler would undo its ignoring.
 * Only /proc tells what is ignored, so elsewhere it is always in.
 */
export function endingSignals(): NodeJS.Signals[] {
  const status = ifPresent(() => readFileSync("/proc/self/status", "latin1")) ?? "";
  // SIGHUP is the mask's lowest bit.
  const ignoresHangup = /^SigIgn:\s*\w*[13579bdf]$/m.test(status);
  return ignoresHangup ? ["SIGINT", "SIGTERM"] : ["SIGINT", "SIGTERM", "SIGHUP"];
}

/** Aborts when one of them comes, with the reason that `whom` got it. */
export function stopSignal(whom: string): AbortSignal {
  const controller = new AbortController();
  for (const name of endingSignals()) process.on(name, () => controller.abort(`${whom} got ${name}`));
  return controller.signal;
}
