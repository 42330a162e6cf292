// What each user of a pool of leases holds and waits for: a small file, which counts for as long as its lock is held.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TrialbookError } from "../errors";
import { listFolder, readRecord, writeRecord } from "../files";
import { tryLock } from "./lock";

export interface Claim {
  /** Its place in the line: a ULID from the time of its launch. */
  order: string;
  /** Such as `batch 01JB2`. */
  who: string;
  /** `part` is 1 for all of it. */
  held: { name: string; part: number }[];
  /** What it waits for, and would take. */
  wants: string[];
}

const REFRESH_MS = 2000;
/** One that has been silent this long is paused, as by Ctrl-Z. It keeps what it holds, and lets others go first. */
const PAUSED_AFTER_MS = 15_000;

export class Claims {
  private own: { id: string; lock: Disposable; claim?: Claim; at: number } | undefined;

  constructor(private readonly folder: string) {}

  /** Hold it from reading the others' claims to publishing what one takes. Undefined if it is another's turn. */
  tryTurn(): Disposable | undefined {
    return tryLock(join(this.folder, "turn"));
  }

  /** Those of the dead are removed. */
  others(): Claim[] {
    const ids = listFolder(this.folder).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
    return ids.flatMap((id) => (id === this.own?.id ? [] : (this.read(id) ?? [])));
  }

  publish(claim: Claim): void {
    const isEmpty = claim.held.length + claim.wants.length === 0;
    // The cache may be deleted at any time.
    if (this.own && (isEmpty || !existsSync(this.path(this.own.id, "lock")))) {
      this.remove(this.own.id);
      this.own.lock[Symbol.dispose]();
      this.own = undefined;
    }
    if (isEmpty) return;
    if (!this.own) {
      const id = crypto.randomUUID();
      this.own = { id, lock: tryLock(this.path(id, "lock")) as Disposable, at: 0 };
    }
    const at = Date.now();
    if (at - this.own.at < REFRESH_MS && Bun.deepEquals(claim, this.own.claim)) return;
    writeRecord(this.path(this.own.id, "json"), { ...claim, at }, { sync: false });
    Object.assign(this.own, { claim, at });
  }

  private read(id: string): Claim | undefined {
    using abandoned = tryLock(this.path(id, "lock"), 0);
    if (abandoned) this.remove(id);
    try {
      const claim = readRecord(this.path(id, "json")) as (Claim & { at: number }) | undefined;
      return claim && Date.now() - claim.at > PAUSED_AFTER_MS ? { ...claim, wants: [] } : claim;
    } catch (error) {
      if (error instanceof TrialbookError) return undefined;
      throw error;
    }
  }

  private remove(id: string): void {
    for (const kind of ["json", "lock"] as const) rmSync(this.path(id, kind), { force: true });
  }

  private path(id: string, kind: "json" | "lock"): string {
    return join(this.folder, `${id}.${kind}`);
  }
}
