// Reads the TensorBoard files of a live run by the rules that an import has.

import { dirname } from "node:path";
import type { GrowingLog, LogSink } from "../../../loggers/log";
import { EventFile } from "../../../loggers/tensorboard/event-file";
import { openingOf, partOf, type RunPart, withFinalsLast } from "../../../loggers/tensorboard/folders";
import { lightningParams } from "../../../loggers/tensorboard/lightning";
import { noting, replacedTags, type Stretch } from "../../../loggers/tensorboard/restarts";

interface Found {
  path: string;
  folder: string;
  part: RunPart;
  /** What is dated before this is left out. */
  from: number;
}

const NOTHING: GrowingLog = { *advance() {} };

export class LiveEventFiles {
  private readonly folders = new Set<string>();
  private readonly openings = new Set<string>();
  private readonly finals: Found[] = [];
  private readonly started: (Found & { file: EventFile; stretches: Stretch[] })[] = [];

  constructor(private readonly sinkFor: (run: string, from: number) => LogSink) {}

  open(path: string, from: number): GrowingLog {
    this.folders.add(dirname(path));
    const place = (): GrowingLog | undefined => this.place(path, from);
    let placed: GrowingLog | undefined;
    return {
      *advance(last) {
        placed ??= place();
        if (placed) yield* placed.advance(last);
      },
    };
  }

  /** By path, the files of `add_hparams`. Read them once all others have been read to their end. */
  held(): [string, GrowingLog][] {
    return withFinalsLast(this.finals).map((found) => [found.path, this.start(found)]);
  }

  get hasFailed(): boolean {
    return this.byFolder().some((files) => files.at(-1)?.file.failed);
  }

  /** The names of which a restart replaced values that were recorded already. */
  replaced(): string[] {
    const names = this.byFolder().flatMap((files) =>
      replacedTags(files.flatMap(({ stretches }) => stretches)).map((tag) => files[0]?.part.rename(tag) ?? tag),
    );
    return [...new Set(names)];
  }

  /** Each folder's files, oldest first. */
  private byFolder(): LiveEventFiles["started"][] {
    const inOrder = this.started.toSorted((a, b) => (a.path < b.path ? -1 : 1));
    return [...Map.groupBy(inOrder, ({ folder }) => folder).values()];
  }

  /** Its first value tells which of the writer's runs it is part of. */
  private place(path: string, from: number): GrowingLog | undefined {
    const [opening, folder] = [openingOf(path), dirname(path)];
    if (!opening) return undefined;
    if (this.openings.has(opening.mark)) return NOTHING;
    this.openings.add(opening.mark);
    const part = partOf(
      folder,
      () => opening.tag,
      (other) => this.folders.has(other),
    );
    if (!part.stepless) return this.start({ path, folder, part, from });
    this.finals.push({ path, folder, part, from });
    return NOTHING;
  }

  private start(found: Found): GrowingLog {
    const { path, part, from } = found;
    const stretches: Stretch[] = [];
    const sink = this.sinkFor(part.run, from);
    const file = new EventFile(path, sink, { ...part, ...noting(stretches) });
    this.started.push({ ...found, file, stretches });
    return {
      *advance(last) {
        yield* file.advance(last);
        if (last) sink.params(lightningParams(part.run, sink));
      },
    };
  }
}
