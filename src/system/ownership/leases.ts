// What one holder on this machine may use at a time, across all commands: a GPU, or a slot for an agent.

import { join } from "node:path";
import type { Env } from "../places";
import { cacheDir } from "../places";
import { tryLock } from "./lock";

const RETRY_MS = 200;

/** A holder's death frees it. */
export interface Lease extends Disposable {
  name: string;
}

/** The locks that this process holds, which it need not ask the system about. */
const held = new Set<string>();

export class LeasePool {
  private readonly folder: string;

  constructor(env: Env, kind: "gpus" | "agent-slots") {
    this.folder = join(cacheDir(env), kind);
  }

  /** Waits for the first of `names` that is free. Undefined if `wanted` turns false first. */
  async take(names: () => readonly string[], wanted: () => boolean): Promise<Lease | undefined> {
    for (; wanted(); await Bun.sleep(RETRY_MS)) {
      for (const name of names()) {
        const lease = this.tryTake(name);
        if (lease) return lease;
      }
    }
    return undefined;
  }

  private tryTake(name: string): Lease | undefined {
    const path = join(this.folder, `${encodeURIComponent(name)}.lock`);
    const lock = held.has(path) ? undefined : tryLock(path);
    if (!lock) return undefined;
    held.add(path);
    const release = (): void => {
      lock[Symbol.dispose]();
      held.delete(path);
    };
    return { name, [Symbol.dispose]: release };
  }
}
