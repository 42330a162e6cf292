// Opens the reader for each log of a live run.

import { basename, dirname } from "node:path";
import { EvalLog, EvalTasks } from "../../../loggers/inspect/eval-log";
import type { LogSighting } from "../../../loggers/kinds";
import type { GrowingLog, LogEnding } from "../../../loggers/log";
import { FAILED_SESSION } from "../../../loggers/tensorboard/event-file";
import { RunFile } from "../../../loggers/wandb/run-file";
import { endingOf } from "../../../loggers/wandb/runs";
import type { CapturedRun } from "../capture";
import { LiveEventFiles } from "./event-files";
import type { LiveRecord, LogStream } from "./sink";

export class LiveReaders {
  readonly eventFiles = new LiveEventFiles((run, from) =>
    this.record.sinkFor(this.stream("tensorboard", run, basename(run)), from),
  );
  private readonly streams = new Map<string, LogStream>();
  private readonly tasks = new EvalTasks();
  /** The newest file of each W&B run, by its id. */
  private readonly runFiles = new Map<string, RunFile>();

  constructor(
    private readonly run: CapturedRun,
    private readonly record: LiveRecord,
  ) {}

  /** What is dated before `from` is left out. */
  open({ kind, path }: LogSighting, from: number): GrowingLog {
    if (kind === "tensorboard") return this.eventFiles.open(path, from);
    if (kind === "inspect") return new EvalLog(path, this.record.sinkFor(this.stream(kind, ""), from), this.tasks);
    if (basename(dirname(path)).startsWith("run-"))
      this.run.warn("the script itself set W&B's mode, so its run was not offline");
    const id = basename(path, ".wandb").replace(/^run-/, "");
    // Its id is random, so a later run is known by its number.
    const number = this.streams
      .values()
      .filter(({ tool }) => tool === kind)
      .toArray().length;
    const file = new RunFile(path, this.record.sinkFor(this.stream(kind, id, `run-${number}`), from), false);
    this.runFiles.set(id, file);
    return file;
  }

  /** What the logs say went wrong, a failure before an interruption. */
  mishap(): LogEnding | undefined {
    const exits = [...this.runFiles.values()].flatMap(({ exit }) => (exit?.code ? [endingOf(exit)] : []));
    const endings = [
      ...this.tasks.endings(),
      ...exits.map(({ phase, reason }) => ({ phase, reason: `its W&B run did not complete: ${reason}` })),
      ...(this.eventFiles.hasFailed ? [FAILED_SESSION] : []),
    ];
    return endings.find(({ phase }) => phase === "failed") ?? endings.find(({ phase }) => phase !== "completed");
  }

  private stream(tool: string, id: string, label = tool): LogStream {
    return this.streams.getOrInsert(`${tool} ${id}`, { tool, label });
  }
}
