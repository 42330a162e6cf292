/** Polls until `holds` is true. False if the time ran out first. */
export async function waitUntil(holds: () => boolean, timeoutMs: number, everyMs = 10): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!holds()) {
    if (performance.now() >= deadline) return false;
    await Bun.sleep(everyMs);
  }
  return true;
}

/** Whether `promise` settles within the time. Leaves no timer behind. */
export async function settlesWithin(promise: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  const late = Promise.withResolvers<boolean>();
  const timer = setTimeout(late.resolve, timeoutMs, false);
  try {
    return await Promise.race([promise.then(() => true), late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** setTimeout fires at once beyond this delay, which is under 25 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls `action` after a delay of any length. Returns a function that cancels it. */
export function after(delayMs: number, action: () => void): () => void {
  let timer: Timer;
  const arm = (left: number): void => {
    const step = Math.min(left, LONGEST_TIMER_MS);
    timer = setTimeout(() => (left > step ? arm(left - step) : action()), step);
  };
  arm(delayMs);
  return () => clearTimeout(timer);
}

/** `after`, with a clock that can be held. */
export class Countdown {
  private disarm: (() => void) | undefined;
  private dueAt = 0;
  private over = false;

  constructor(
    private leftMs: number,
    private readonly action: () => void,
  ) {
    this.resume();
  }

  pause(): void {
    if (!this.disarm) return;
    this.disarm();
    this.disarm = undefined;
    this.leftMs = Math.max(0, this.dueAt - performance.now());
  }

  resume(): void {
    if (this.disarm || this.over) return;
    this.dueAt = performance.now() + this.leftMs;
    this.disarm = after(this.leftMs, () => {
      this.cancel();
      this.action();
    });
  }

  cancel(): void {
    this.pause();
    this.over = true;
  }
}

const TURN_MS = 15;

/** Calls `each` for every item, and lets timers and requests have a turn now and then. */
export async function inTurns<T>(items: Iterable<T>, each: (item: T) => void): Promise<void> {
  let until = performance.now() + TURN_MS;
  for (const item of items) {
    each(item);
    if (performance.now() < until) continue;
    await new Promise(setImmediate);
    until = performance.now() + TURN_MS;
  }
}
