import type { Command } from "commander";
import type { Project } from "../../catalog/project/project";
import type { Progress } from "../../query/index/keeper";
import { RunIndex } from "../../query/index/run-index";
import { stderr } from "../output";
import { homeOf } from "../places";

/** The home's index, to be held with `using`. Indexing that takes over a second shows its progress. */
export function openIndex(command: Command, project?: Project): RunIndex {
  let due = performance.now() + 1000;
  let shown = false;
  const onProgress = (progress: Progress | undefined): void => {
    if (!progress && shown && stderr.isTerminal) stderr.write("\r\x1b[K");
    if (!progress || performance.now() < due) return;
    const text = `Indexing runs: ${progress.done.toLocaleString("en-US")} of ${progress.total.toLocaleString("en-US")}`;
    stderr.write(stderr.isTerminal ? `\r${text}` : `${text}\n`);
    due = performance.now() + (stderr.isTerminal ? 100 : 2000);
    shown = true;
  };
  return new RunIndex(homeOf(command, project), process.env, onProgress);
}
