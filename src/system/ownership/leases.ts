// What this user's commands on this machine take turns at, in the order of their launch: a GPU, or a slot for an agent.

import { join } from "node:path";
import { ulid } from "ulid";
import { cacheDir, type Env } from "../places";
import { type Claim, Claims } from "./claims";

const RETRY_MS = 200;
const VET_AGAIN_MS = 2000;

/** A holder's death frees it. */
export interface Lease extends Disposable {
  names: string[];
}

export interface LeaseTerms extends Partial<Pick<Claim, "order" | "who">> {
  /** Those to choose from. `barred` has why each that `vet` refused was refused. */
  names(barred: ReadonlyMap<string, string>): readonly string[];
  /** How many names a lease has. */
  count?: number;
  /** How many such leases fit on one name. */
  sharedBy?: number;
  /** Asked about names that nobody holds, just before one is taken. Gives what is wrong with any of them. */
  vet?(names: string[]): Promise<Map<string, string>>;
  /** Lets a lease have barred names, where there are too few others. */
  onlyPrefersUnbarred?: boolean;
  /** Hears what stands in the way of each name, such as `used by batch 01JB2`. It is empty once nobody waits. */
  onWait?(obstacles: Map<string, string>): void;
}

interface Waiter extends PromiseWithResolvers<Lease | undefined> {
  wanted(): boolean;
}

export class LeasePool {
  /** What `vet` last had against a name. */
  readonly barred = new Map<string, string>();
  private readonly claims: Claims;
  private readonly identity: Pick<Claim, "order" | "who">;
  private readonly leases = new Set<Lease>();
  private readonly part: number;
  private readonly count: number;
  private waiters: Waiter[] = [];
  private vetted = new Set<string>();
  private vettedAt = 0;
  private hasNews = false;
  private isServing = false;
  private wake: () => void = () => {};

  constructor(
    env: Env,
    kind: "gpus" | "agent-slots",
    private readonly terms: LeaseTerms,
  ) {
    this.claims = new Claims(join(cacheDir(env), kind));
    this.identity = { order: terms.order ?? ulid(), who: terms.who ?? "another command" };
    this.part = 1 / (terms.sharedBy ?? 1);
    this.count = terms.count ?? 1;
  }

  /** Waits for its turn. Undefined if `wanted` turns false first. */
  take(wanted: () => boolean): Promise<Lease | undefined> {
    const waiter = { ...Promise.withResolvers<Lease | undefined>(), wanted };
    this.waiters.push(waiter);
    void this.serve();
    return waiter.promise;
  }

  private async serve(): Promise<void> {
    this.hasNews = true;
    this.wake();
    if (this.isServing) return;
    this.isServing = true;
    try {
      while (this.hasNews || this.waiters.length > 0) {
        if (!this.hasNews) await this.nap();
        // A holder that gives a lease back and asks for the next at once is heard as one, and so keeps its place in the line.
        await new Promise(setImmediate);
        this.hasNews = false;
        await this.round();
      }
    } catch (error) {
      for (const { reject } of this.waiters.splice(0)) reject(error);
    } finally {
      this.isServing = false;
    }
  }

  private async nap(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, RETRY_MS);
    this.wake = resolve;
    await promise;
    clearTimeout(timer);
  }

  private async round(): Promise<void> {
    this.dismissUnwanted();
    if (this.waiters.length > 0) await this.vet();
    this.dismissUnwanted();
    using turn = this.waiters.length > 0 ? this.claims.tryTurn() : undefined;
    const others = this.waiters.length > 0 ? this.claims.others() : [];
    while (turn && this.waiters.length > 0) {
      const names = this.choose(others);
      if (!names) break;
      this.waiters.shift()?.resolve(this.lease(names));
    }
    this.publish();
    const obstacles = (this.waiters.length > 0 ? this.terms.names(this.barred) : []).flatMap((name) => {
      const obstacle = this.obstacle(name, others) ?? this.barred.get(name);
      return obstacle ? [[name, obstacle] as const] : [];
    });
    this.terms.onWait?.(new Map(obstacles));
  }

  private dismissUnwanted(): void {
    const { gone = [], stay = [] } = Object.groupBy(this.waiters, ({ wanted }) => (wanted() ? "stay" : "gone"));
    this.waiters = stay;
    for (const { resolve } of gone) resolve(undefined);
  }

  private async vet(): Promise<void> {
    if (!this.terms.vet) return;
    const others = this.claims.others();
    const named = new Set([...this.terms.names(this.barred), ...this.barred.keys()]);
    const idle = [...named].filter((name) => this.load(name, others) === 0);
    if (Date.now() - this.vettedAt >= VET_AGAIN_MS) this.vetted.clear();
    if (idle.some((name) => !this.vetted.has(name))) {
      this.publish();
      const refused = await this.terms.vet(idle);
      [this.vetted, this.vettedAt] = [new Set(idle), Date.now()];
      this.barred.clear();
      for (const [name, reason] of refused) this.barred.set(name, reason);
    }
    // What was seen on one that has a holder may be that holder.
    const now = this.claims.others();
    for (const name of this.barred.keys()) {
      if (this.load(name, now) === 0) continue;
      this.barred.delete(name);
      this.vetted.delete(name);
    }
  }

  /** None, if they are too few for a lease: then there is no point in keeping others from them. */
  private usable(): readonly string[] {
    const names = this.terms.names(this.barred);
    const unbarred = names.filter((name) => !this.barred.has(name));
    return unbarred.length >= this.count ? unbarred : this.terms.onlyPrefersUnbarred ? names : [];
  }

  /** The least used first. */
  private choose(others: Claim[]): string[] | undefined {
    const load = (name: string): number => this.load(name, others);
    const open = this.usable().filter(
      (name) => !this.obstacle(name, others) && (load(name) > 0 || !this.terms.vet || this.vetted.has(name)),
    );
    const rank = (name: string): number => load(name) + Number(this.barred.has(name));
    const chosen = open.toSorted((a, b) => rank(a) - rank(b)).slice(0, this.count);
    return chosen.length === this.count ? open.filter((name) => chosen.includes(name)) : undefined;
  }

  private obstacle(name: string, others: Claim[]): string | undefined {
    if (this.load(name, others) + this.part > 1 + 1e-9) {
      const holders = [{ ...this.claim([]), who: "its own runs" }, ...others].filter(({ held }) =>
        held.some((one) => one.name === name),
      );
      return `used by ${holders.map(({ who }) => who).join(" and ")}`;
    }
    const ahead = others.find(({ order, wants }) => order < this.identity.order && wants.includes(name));
    return ahead && `kept for ${ahead.who}, which came first`;
  }

  private load(name: string, others: Claim[]): number {
    const held = [this.claim([]), ...others].flatMap((claim) => claim.held);
    return held.reduce((sum, one) => sum + (one.name === name ? one.part : 0), 0);
  }

  private lease(names: string[]): Lease {
    const release = (): void => {
      if (this.leases.delete(lease)) void this.serve();
    };
    const lease = { names, [Symbol.dispose]: release };
    this.leases.add(lease);
    return lease;
  }

  private claim(wants: string[]): Claim {
    const held = [...this.leases].flatMap(({ names }) => names.map((name) => ({ name, part: this.part })));
    return { ...this.identity, held, wants };
  }

  private publish(): void {
    this.claims.publish(this.claim(this.waiters.length > 0 ? [...this.usable()] : []));
  }
}
