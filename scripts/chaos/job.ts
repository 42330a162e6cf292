// Work that faults interrupt, and that can be checked from its files without the product's help.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { World } from "./world";

export abstract class Job {
  /** What was on disk: files that never change, and the whole lines of those that only grow. */
  private readonly seen = new Map<string, { text: string; grows: boolean }>();

  /** SQLite cannot open a database in WAL mode on a disk with no room at all. */
  needsRoomToRead = false;

  constructor(readonly world: World) {}

  /** The command that starts the job or goes on with it; undefined when there is nothing to go on with. */
  abstract command(): string[] | undefined;
  /** Notes what is on disk now, and checks that all that was noted before is still there. Safe while work is live. */
  abstract remember(): void;
  /** Checks the records, and what the product says of them, while nothing runs. */
  protected abstract inspect(): Promise<void>;
  protected abstract checkFinished(): void;

  async audit(): Promise<void> {
    await this.world.settle();
    await this.inspect();
    this.remember();
    this.world.count("audits");
  }

  /** Checks that the same command finishes the job. */
  async finish(): Promise<void> {
    const command = this.command();
    if (command) await this.world.succeed(command);
    await this.audit();
    this.checkFinished();
    this.world.count("jobs finished");
  }

  protected files(pattern: string): string[] {
    const { root } = this.world;
    return [...new Bun.Glob(pattern).scanSync(root)].sort().map((path) => join(root, path));
  }

  protected text(path: string): string {
    return existsSync(path) ? readFileSync(path, "latin1") : "";
  }

  /** `now` holds each file's text by its name, and whether it may grow. */
  protected keep(now: Map<string, { text: string; grows: boolean }>): void {
    for (const [name, { text, grows }] of this.seen) {
      const found = now.get(name)?.text;
      this.world.check(grows ? found?.startsWith(text) : found === text, `${name} lost what it held`);
    }
    this.seen.clear();
    for (const [name, { text, grows }] of now) {
      this.seen.set(name, { text: grows ? text.slice(0, text.lastIndexOf("\n") + 1) : text, grows });
    }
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
