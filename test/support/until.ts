import { processStatus } from "../../src/system/ownership/liveness";

/** Polls until `probe` gives something truthy, and returns it. A probe that throws is tried again. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 20_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    await Bun.sleep(20);
  }
  throw new Error(`never came true: ${probe}${cause ? `\nlast error: ${cause}` : ""}`);
}

export function isRunning(pid: number) {
  return processStatus(pid)?.zombie === false;
}
