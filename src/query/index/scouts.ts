// Threads that look through a large home side by side, while the one that holds the index only writes.
import { availableParallelism } from "node:os";
import { Home, type RunRef } from "../../runs/home";
import { withoutBlockingOnSlurm } from "../../system/slurm/queue";
import { type Port, ThreadLine } from "../../system/threads/line";
import { startThread } from "../../system/threads/start";
import { RunReader } from "../run/reader";
import { entryOf, type IndexEntry } from "./entry";
import { type Changed, changedIn, FolderReader, type KnownCondition } from "./folder";

const MOST_SCOUTS = 6;

const duties = {
  compare(root: string, conditions: KnownCondition[]): Changed[] {
    const home = new Home(root);
    return conditions.map((condition) => changedIn(home, condition, true));
  },
  /** A run that only Slurm could tell to be dead reads as live, and so is looked at again before any answer. */
  async read(root: string, runs: RunRef[]): Promise<IndexEntry[]> {
    const folders = new FolderReader(new RunReader(new Home(root)));
    const entries: IndexEntry[] = [];
    for (const run of runs) entries.push(entryOf(await withoutBlockingOnSlurm(() => folders.read(run))));
    return entries;
  },
};

type Scout = ThreadLine<typeof duties>;

/** They start when they are first asked something. */
export class Scouts implements Disposable {
  private readonly count = Math.min(MOST_SCOUTS, availableParallelism());
  private readonly started: { worker: Worker; scout: Scout }[] = [];

  /** The answers, in order. Only a few lots are asked for ahead of the one that is being used. */
  async *each<Item, Answer>(
    items: Item[],
    size: number,
    ask: (scout: Scout, lot: Item[]) => Promise<Answer>,
  ): AsyncGenerator<Answer> {
    const ahead: Promise<Answer>[] = [];
    for (let lot = 0; lot * size < items.length; lot++) {
      const answer = ask(this.scout(lot % this.count), items.slice(lot * size, (lot + 1) * size));
      // A failure is met when its turn comes.
      answer.catch(() => {});
      if (ahead.push(answer) > 3 * this.count) yield await (ahead.shift() as Promise<Answer>);
    }
    for (const answer of ahead) yield await answer;
  }

  [Symbol.dispose](): void {
    for (const { worker } of this.started) worker.terminate();
  }

  private scout(at: number): Scout {
    const known = this.started[at];
    if (known) return known.scout;
    const worker = startThread("scout");
    const scout: Scout = new ThreadLine(worker);
    this.started[at] = { worker, scout };
    return scout;
  }
}

export function start(parent: Port): void {
  new ThreadLine(parent, duties);
}
