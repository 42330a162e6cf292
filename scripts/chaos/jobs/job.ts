// Work that faults interrupt, and that can be checked from its files without the product's help.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../../src/system/files";
import type { Feed, World } from "../world";

/** By name: each file's text, and whether it may grow. */
export type Snapshot = Map<string, { text: string; grows: boolean }>;

export abstract class Job {
  /** What was on disk: files that never change, and the whole lines of those that only grow. */
  private readonly seen: Snapshot = new Map();
  private audited = "";
  private isComplete = false;

  /** SQLite cannot open a database in WAL mode on a disk with no room at all. */
  needsRoomToRead = false;
  /** Whether its command may leave the work to a process in the background. */
  detaches = false;
  /** Writes its command's stdin. */
  feed: Feed | undefined;

  constructor(readonly world: World) {}

  /** The command that starts the job or goes on with it; undefined when there is nothing to go on with. */
  abstract command(): string[] | undefined;
  /** Checks what the product says while the job's process is paused. */
  abstract inspectPaused(): Promise<void>;
  /** Safe while work is live. */
  protected abstract snapshot(): Snapshot;
  /** Checks the records, and what the product says of them, while nothing runs. */
  protected abstract inspect(): Promise<void>;
  protected abstract checkFinished(): void;

  /** Is told what its command printed. */
  hear(_stdout: string): void {}

  /** What no fault may change, once it has finished. Empty if chance has a say. */
  outcome(): string {
    return "";
  }

  /** Notes what is on disk now, and checks that all that was noted before is still there. */
  remember(): void {
    const now = this.snapshot();
    for (const [name, { text, grows }] of this.seen) {
      const found = now.get(name)?.text;
      this.world.check(grows ? found?.startsWith(text) : found === text, `${name} lost what it held`);
    }
    this.seen.clear();
    for (const [name, { text, grows }] of now) {
      this.seen.set(name, { text: grows ? text.slice(0, text.lastIndexOf("\n") + 1) : text, grows });
    }
  }

  /** True if the records have changed since the last. */
  async audit(): Promise<boolean> {
    await this.world.settle();
    await this.inspect();
    this.remember();
    this.world.count("audits");
    const before = this.audited;
    this.audited = [...this.seen].map(([name, { text }]) => `${name} ${text.length}`).join();
    return this.audited !== before;
  }

  /** Runs its command, with no fault, until the work is over. */
  async complete(): Promise<void> {
    const command = this.command();
    if (command) this.hear((await this.world.succeed(command, this.feed)).stdout);
    if (this.detaches) await this.world.settle();
    this.isComplete = true;
  }

  /** Checks that the same command finishes the job. */
  async finish(): Promise<void> {
    if (!this.isComplete) await this.complete();
    this.isComplete = false;
    await this.audit();
    this.checkFinished();
    this.world.count("jobs finished");
  }

  protected files(pattern: string): string[] {
    const { root } = this.world;
    // A live import may remove a folder while it is being listed.
    const found = ifPresent(() => [...new Bun.Glob(pattern).scanSync(root)]);
    if (!found) return existsSync(root) ? this.files(pattern) : [];
    return found.sort().map((path) => join(root, path));
  }

  protected text(path: string): string {
    return ifPresent(() => readFileSync(path, "latin1")) ?? "";
  }

  /** Undefined, and a violation, unless `text` is whole JSON. */
  protected parse<T>(text: string, name: string): T | undefined {
    try {
      return JSON.parse(text);
    } catch {
      this.world.check(false, `${name} is half-written`);
      return undefined;
    }
  }
}
