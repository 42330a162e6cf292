// Opens the reader for each log of a live run.

import { basename, dirname } from "node:path";
import { EvalLog, EvalTasks } from "../../../loggers/inspect/eval-log";
import type { LogSighting } from "../../../loggers/kinds";
import type { GrowingLog, LogEnding } from "../../../loggers/log";
import { EventFile, FAILED_SESSION } from "../../../loggers/tensorboard/event-file";
import { openingOf, partOf } from "../../../loggers/tensorboard/folders";
import { lightningParams } from "../../../loggers/tensorboard/lightning";
import { RunFile } from "../../../loggers/wandb/run-file";
import { endingOf } from "../../../loggers/wandb/runs";
import type { CapturedRun } from "../capture";
import type { LiveRecord, LogStream } from "./sink";

export class LiveReaders {
  private readonly streams = new Map<string, LogStream>();
  private readonly eventFolders = new Set<string>();
  private readonly openings = new Set<string>();
  private readonly tasks = new EvalTasks();
  /** The newest file of each W&B run, by its id, and of each TensorBoard folder. */
  private readonly runFiles = new Map<string, RunFile>();
  private readonly eventFiles = new Map<string, EventFile>();

  constructor(
    private readonly run: CapturedRun,
    private readonly record: LiveRecord,
  ) {}

  /** What is dated before `from` is left out. */
  open({ kind, path }: LogSighting, from: number): GrowingLog {
    if (kind === "tensorboard") return this.eventFile(path, from);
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
      ...[...this.eventFiles.values()].filter(({ failed }) => failed).map(() => FAILED_SESSION),
    ];
    return endings.find(({ phase }) => phase === "failed") ?? endings.find(({ phase }) => phase !== "completed");
  }

  private stream(tool: string, id: string, label = tool): LogStream {
    return this.streams.getOrInsert(`${tool} ${id}`, { tool, label });
  }

  /** Its first value tells which of the writer's runs it is part of. */
  private eventFile(path: string, from: number): GrowingLog {
    const { eventFolders, openings } = this;
    eventFolders.add(dirname(path));
    const start = (): GrowingLog | undefined => {
      const opening = openingOf(path);
      if (!opening) return undefined;
      const isCopy = openings.size === openings.add(opening.mark).size;
      const part = partOf(
        dirname(path),
        () => opening.tag,
        (folder) => eventFolders.has(folder),
      );
      const sink = this.record.sinkFor(this.stream("tensorboard", part.run, basename(part.run)), from);
      const file = new EventFile(path, sink, part);
      if (!isCopy) this.eventFiles.set(dirname(path), file);
      return {
        *advance(last) {
          if (isCopy) return;
          yield* file.advance(last);
          if (last) sink.params(lightningParams(part.run, sink));
        },
      };
    };
    let started: GrowingLog | undefined;
    return {
      *advance(last) {
        started ??= start();
        if (started) yield* started.advance(last);
      },
    };
  }
}
