// TensorBoard's folders, as runs to import.

import { statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { isInside } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { splitName } from "../import/identity";
import { DrySink, type FoundLog, type LogFacts, type LogSink, type Losses, type OpenLog, type Steps } from "../log";
import { EventFile, type EventFileOptions, FAILED_SESSION } from "./event-file";
import { type Opening, openingOf, partOf, type RunPart, withFinalsLast } from "./folders";
import { lightningFile, lightningParams } from "./lightning";
import { noting, replacedFrom, type Stretch } from "./restarts";

/** One folder's files, oldest first. */
class Folder {
  private readonly stretches: Stretch[] = [];

  constructor(
    readonly files: string[],
    private readonly part: RunPart,
  ) {}

  /** Notes the restarts, and tells whether the run failed. */
  *survey(sink: LogSink): Steps<boolean> {
    return yield* this.read(sink, () => noting(this.stretches));
  }

  *play(sink: LogSink): Steps {
    let later = this.stretches;
    let ends = new Map<string, number>();
    const onRestart = (): void => {
      later = later.slice(1);
      ends = new Map();
    };
    const endOf = (tag: string): number => replacedFrom(later, tag);
    yield* this.read(sink, () => {
      onRestart();
      return { onRestart, keeps: (tag, step) => later.length === 0 || step < ends.getOrInsertComputed(tag, endOf) };
    });
  }

  /** `begin` is called for each file. */
  private *read(sink: LogSink, begin: () => Pick<EventFileOptions, "onRestart" | "keeps">): Steps<boolean> {
    let failed = false;
    for (const path of this.files) {
      const file = new EventFile(path, sink, { ...this.part, ...begin() });
      yield* file.advance(true);
      failed = file.failed;
    }
    return failed;
  }
}

/** With nothing to tell runs apart but their folders, those that differ only as in `seed1` and `seed2` are one condition. */
function paramsOfName(name: string): JsonObject {
  const { rest: folder, seed } = splitName(name);
  return { ...(folder && { folder }), ...(seed !== undefined && { seed }) };
}

const openingIn = (paths: string[]): Opening | undefined => paths.values().map(openingOf).find(Boolean);

function openRun(run: string, folders: Folder[], base: string, losses: Losses): OpenLog | undefined {
  const files = folders.flatMap((folder) => folder.files);
  // The names begin with the time.
  const opening = openingIn(
    files.toSorted((a, b) => Number(basename(a) > basename(b)) - Number(basename(a) < basename(b))),
  );
  if (!opening) {
    for (const folder of folders) for (const _ of folder.survey(new DrySink(losses)));
    losses.leftOut("event files with no value", files.length);
    return undefined;
  }
  const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;
  const name = isInside(base, run) ? relative(base, run) : "";
  return {
    origin: { tool: "tensorboard", id: opening.mark },
    stamp: [...files, lightningFile(run)].map((path) => [relative(run, path), sizeOf(path)]),
    place: { experiment: basename(base), narrower: name.split("/").filter(Boolean) },
    *survey(): Steps<LogFacts> {
      const survey = new DrySink();
      let failed = false;
      for (const folder of folders) failed = (yield* folder.survey(survey)) || failed;
      const named = paramsOfName(name);
      const params = [lightningParams(run, survey), survey.values].find((values) => Object.keys(values).length > 0);
      return {
        experiment: basename(base),
        params: params ? { ...(named.seed !== undefined && { seed: named.seed }), ...params } : named,
        start: survey.start,
        ...(failed ? FAILED_SESSION : { phase: "completed" }),
      };
    },
    *play(sink): Steps {
      sink.event({ type: "tag", name: "tensorboard.folder", value: run });
      lightningParams(run, sink);
      for (const folder of folders) yield* folder.play(sink);
    },
  };
}

/** `baseOf` gives the folder that names a run's experiment. */
export function tensorboardRuns(
  files: string[],
  baseOf: (file: string, run: string) => string,
  losses: Losses,
): FoundLog[] {
  const filesIn = Map.groupBy(files.toSorted(), (path) => dirname(path));
  const parts = Array.from(filesIn, ([folder, paths]) => {
    return {
      folder,
      paths,
      part: partOf(
        folder,
        () => openingIn(paths)?.tag,
        (other) => filesIn.has(other),
      ),
    };
  });
  return Array.from(
    Map.groupBy(withFinalsLast(parts), ({ part }) => part.run),
    ([run, own]) => ({
      path: run,
      open: () =>
        openRun(
          run,
          own.map(({ paths, part }) => new Folder(paths, part)),
          baseOf(own[0]?.paths[0] as string, run),
          losses,
        ),
    }),
  );
}
