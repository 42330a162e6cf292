import type { IndexedCaller } from "../../app/operation";
import type { IndexProgress } from "../../query/index/keeper";
import { LocalIndex } from "../../query/index/local";
import { CommandCaller } from "../caller";
import { stderr } from "../output";

/** Indexing that takes over a second shows its progress. */
function progressLine(): (progress: IndexProgress | undefined) => void {
  let due = performance.now() + 1000;
  let shown = false;
  return (progress) => {
    if (!progress && shown && stderr.isTerminal) stderr.write("\r\x1b[K");
    if (!progress || performance.now() < due) return;
    const text = `Indexing runs: ${progress.done.toLocaleString("en-US")} of ${progress.total.toLocaleString("en-US")}`;
    stderr.write(stderr.isTerminal ? `\r${text}` : `${text}\n`);
    due = performance.now() + (stderr.isTerminal ? 100 : 2000);
    shown = true;
  };
}

/** With the home's index, and so to be held with `using`. */
export class IndexedCommandCaller extends CommandCaller implements IndexedCaller, Disposable {
  readonly index = new LocalIndex(this.home, this.env, progressLine());

  [Symbol.dispose](): void {
    this.index[Symbol.dispose]();
  }
}
