// Hands out GPUs: in turn with this user's other work, and around other programs and broken GPUs.
import { messageOf } from "../errors";
import { LeasePool } from "../ownership/leases";
import type { Env } from "../places";
import { deviceVariables, type GpuSettings, knownGpus } from "./choice";
import { gpuNamed, gpuUsers, hasNvidiaSmi } from "./nvidia";

const STRIKES = 3;

export interface GpuLease extends Disposable {
  gpus: string[];
  /** For the program that is to use them. */
  variables: Env;
}

export interface GpuUser {
  /** Its place in the line: a ULID from the time of its launch. */
  order: string;
  who: string;
  env: Env;
  notify(message: string): void;
  /** Hears what it waits for, whenever that changes. */
  onWait(reason: string | undefined): void;
}

export class GpuPool {
  /** Leases go by UUID, since one GPU has several names, and one number means different GPUs in two Slurm jobs. */
  private readonly byLease = new Map<string, string>();
  private readonly strikes = new Map<string, number>();
  private readonly shared = new Set<string>();
  private readonly count: number;
  private leases: Promise<LeasePool> | undefined;
  private isNumbered = false;
  private reason: string | undefined;

  constructor(
    private readonly settings: GpuSettings,
    private readonly user: GpuUser,
  ) {
    this.count = settings.gpus_per_run ?? 1;
  }

  /** Waits for its turn. Undefined if `wanted` turns false first. */
  async take(wanted: () => boolean): Promise<GpuLease | undefined> {
    this.leases ??= this.open();
    const pool = await this.leases;
    const lease = await pool.take(wanted);
    if (!lease) return undefined;
    for (const name of lease.names.filter((one) => pool.barred.has(one) && !this.shared.has(one))) {
      this.shared.add(name);
      const advice = "--gpus names too few free ones, so it is shared. --gpus auto would wait";
      this.user.notify(`GPU ${this.byLease.get(name)} is ${pool.barred.get(name)}. ${advice}`);
    }
    const gpus = lease.names.map((name) => this.byLease.get(name) as string);
    const variables = deviceVariables(gpus, this.user.env, this.isNumbered);
    return { gpus, variables, [Symbol.dispose]: lease[Symbol.dispose] };
  }

  /** `fastFailure` is why the work failed, if it did so at once. */
  report(gpus: readonly string[], fastFailure: string | undefined): void {
    for (const gpu of gpus) this.strikes.set(gpu, fastFailure === undefined ? 0 : (this.strikes.get(gpu) ?? 0) + 1);
    const struck = gpus.filter((gpu) => this.strikes.get(gpu) === STRIKES);
    if (struck.length === 0) return;
    if (this.sound().length < this.count) {
      this.strikes.clear();
      if (this.byLease.size > this.count)
        this.user.notify("runs fail on every GPU, so none is at fault and all are in use again");
    } else {
      const cause = `${STRIKES} fast failures in a row (${fastFailure})`;
      this.user.notify(`GPU ${struck} is set aside after ${cause}; --ensure retries them`);
    }
  }

  private async open(): Promise<LeasePool> {
    const { gpus = [], gpus_asked, runs_per_gpu } = this.settings;
    const { env, order, who } = this.user;
    const known = await knownGpus(env);
    this.isNumbered = known.length > 0;
    for (const gpu of gpus) this.byLease.set(gpuNamed(known, gpu)?.uuid ?? gpu, gpu);
    return new LeasePool(env, "gpus", {
      order,
      who,
      count: this.count,
      sharedBy: runs_per_gpu,
      // One that is set aside is better than waiting on another program, since the workload may be at fault.
      names: (barred) => {
        const sound = this.sound();
        return sound.filter((name) => !barred.has(name)).length >= this.count ? sound : [...this.byLease.keys()];
      },
      vet: hasNvidiaSmi(env) ? (names) => this.inUse(names) : undefined,
      onlyPrefersUnbarred: gpus_asked !== "auto",
      onWait: (obstacles) => this.hear(obstacles),
    });
  }

  private sound(): string[] {
    return [...this.byLease].flatMap(([name, gpu]) => ((this.strikes.get(gpu) ?? 0) < STRIKES ? name : []));
  }

  private async inUse(names: string[]): Promise<Map<string, string>> {
    const { env } = this.user;
    try {
      const users = await gpuUsers(env);
      // Where nvidia-smi failed at the start, a lease is not named by its UUID.
      const known = this.isNumbered ? [] : await knownGpus(env);
      const userOf = (name: string): string | undefined => users.get(gpuNamed(known, name)?.uuid ?? name);
      return new Map(names.flatMap((name) => (userOf(name) ? [[name, `used by ${userOf(name)}`] as const] : [])));
    } catch (error) {
      const unsure = this.settings.gpus_asked === "auto" ? names : [];
      return new Map(unsure.map((name) => [name, `perhaps in use (${messageOf(error)})`]));
    }
  }

  private hear(obstacles: Map<string, string>): void {
    const parts = [...Map.groupBy(obstacles, ([, obstacle]) => obstacle)].map(
      ([obstacle, group]) =>
        `${group.map(([name]) => this.byLease.get(name)).join(", ")} ${group.length > 1 ? "are" : "is"} ${obstacle}`,
    );
    const reason =
      parts.length > 0 ? `${this.count > 1 ? `${this.count} GPUs` : "a GPU"}: ${parts.join("; ")}` : undefined;
    if (reason !== this.reason) this.user.onWait(reason);
    this.reason = reason;
  }
}
