// Hands each job a GPU of its own, also across commands on this machine, and sets aside one that only fails.
import { join } from "node:path";
import type { RunRecord } from "../../runs/run/record";
import { tryLock } from "../../system/ownership/lock";
import { cacheDir, type Env } from "../../system/places";

const FAST_FAILURE_S = 30;
const STRIKES = 3;

export interface GpuLease extends Disposable {
  gpu: string;
}

export class GpuPool {
  private readonly busy = new Set<string>();
  private readonly strikes = new Map<string, number>();

  constructor(
    private readonly gpus: readonly string[],
    private readonly env: Env,
    private readonly notify: (message: string) => void,
  ) {}

  /** Undefined while every GPU is in use or set aside. */
  tryTake(): GpuLease | undefined {
    for (const gpu of this.gpus) {
      if (this.busy.has(gpu) || this.isSetAside(gpu)) continue;
      const lock = tryLock(join(cacheDir(this.env), "gpus", `${encodeURIComponent(gpu)}.lock`));
      if (!lock) continue;
      this.busy.add(gpu);
      const release = (): void => {
        lock[Symbol.dispose]();
        this.busy.delete(gpu);
      };
      return { gpu, [Symbol.dispose]: release };
    }
    return undefined;
  }

  /** `lastWords` is the last that the run printed on stderr. */
  report(gpu: string, { phase, duration_s = 0, reason }: RunRecord, lastWords: string | undefined): void {
    const failedFast = phase === "failed" && duration_s < FAST_FAILURE_S;
    this.strikes.set(gpu, failedFast ? (this.strikes.get(gpu) ?? 0) + 1 : 0);
    if (!this.isSetAside(gpu)) return;
    if (this.gpus.every((other) => this.isSetAside(other))) {
      this.strikes.clear();
      if (this.gpus.length > 1) this.notify("runs fail on every GPU, so none is at fault and all are in use again");
    } else {
      const cause = lastWords ? `${reason}: ${lastWords}` : reason;
      this.notify(`GPU ${gpu} is set aside after ${STRIKES} fast failures in a row (${cause}); --ensure retries them`);
    }
  }

  private isSetAside(gpu: string): boolean {
    return (this.strikes.get(gpu) ?? 0) >= STRIKES;
  }
}
