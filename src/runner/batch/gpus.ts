import type { RunRecord } from "../../runs/run/record";
import type { Lease } from "../../system/ownership/leases";
import { LeasePool } from "../../system/ownership/leases";
import type { Env } from "../../system/places";

const FAST_FAILURE_S = 30;
const STRIKES = 3;

export class GpuPool {
  private readonly leases: LeasePool;
  private readonly strikes = new Map<string, number>();

  constructor(
    private readonly gpus: readonly string[],
    env: Env,
    private readonly notify: (message: string) => void,
  ) {
    this.leases = new LeasePool(env, "gpus");
  }

  /** Waits for a GPU that is neither in use nor set aside. Undefined if `wanted` turns false first. */
  take(wanted: () => boolean): Promise<Lease | undefined> {
    return this.leases.take(() => this.gpus.filter((gpu) => !this.isSetAside(gpu)), wanted);
  }

  report(gpu: string, { phase, duration_s = 0, reason, last_error }: RunRecord): void {
    const failedFast = phase === "failed" && duration_s < FAST_FAILURE_S;
    this.strikes.set(gpu, failedFast ? (this.strikes.get(gpu) ?? 0) + 1 : 0);
    if (!this.isSetAside(gpu)) return;
    if (this.gpus.every((other) => this.isSetAside(other))) {
      this.strikes.clear();
      if (this.gpus.length > 1) this.notify("runs fail on every GPU, so none is at fault and all are in use again");
    } else {
      const cause = last_error ? `${reason}: ${last_error}` : reason;
      this.notify(`GPU ${gpu} is set aside after ${STRIKES} fast failures in a row (${cause}); --ensure retries them`);
    }
  }

  private isSetAside(gpu: string): boolean {
    return (this.strikes.get(gpu) ?? 0) >= STRIKES;
  }
}
