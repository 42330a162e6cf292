// W&B's run folders, as runs to import. A run that was resumed has a folder for each sitting.

import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { DrySink, type FoundLog, type LogFacts, moment, type OpenLog, type Steps, UNFINISHED } from "../log";
import { decodeRecord, millisecondsOf, type WandbRecord } from "./messages";
import { BlockFile } from "./records";
import { RunFile } from "./run-file";

/** The project and the id. A file that does not give them is known by its name. */
function identityOf(path: string): string {
  let run: WandbRecord["run"];
  const take = (record: Buffer): void => {
    run ??= decodeRecord(record)?.run;
  };
  for (const _ of new BlockFile(path, new DrySink()).read(take, true)) if (run) break;
  return [run?.project, run?.id || basename(path, ".wandb").replace(/^run-/, "")].filter(Boolean).join("/");
}

const INTERRUPTED = 255;

export function endingOf(exit: WandbRecord["exit"]): Pick<LogFacts, "phase" | "reason" | "exitCode"> {
  if (!exit || exit.notComplete) return UNFINISHED;
  if (exit.code === 0) return { phase: "completed", exitCode: 0 };
  return {
    phase: exit.code === INTERRUPTED ? "interrupted" : "failed",
    reason: `exit code ${exit.code}`,
    exitCode: exit.code,
  };
}

function openRun(id: string, paths: string[], base: string): OpenLog {
  return {
    origin: { tool: "wandb", id },
    stamp: paths.map((path) => [basename(dirname(path)), statSync(path).size]),
    *survey(): Steps<LogFacts> {
      const survey = new DrySink();
      const files = paths.map((path) => new RunFile(path, survey, false));
      for (const file of files) yield* file.advance(true);
      const run = files.findLast((file) => file.run)?.run;
      if (!run && survey.start === undefined) throw new Error("it holds no record of a run");
      return {
        experiment: run?.project || basename(base),
        params: survey.values,
        start: moment(millisecondsOf(files[0]?.run?.start)) ?? survey.start,
        revision: run?.git?.commit,
        notes: { tags: run?.tags ?? [], note: run?.notes ?? "" },
        ...endingOf(files.at(-1)?.exit),
      };
    },
    *play(sink): Steps {
      for (const path of paths) yield* new RunFile(path, sink, true).advance(true);
    },
  };
}

/** Such as `20260301_120000-abc123`, which sorts by time. */
const sittingOf = (path: string): string => basename(dirname(path)).replace(/^(offline-)?run-/, "");

export function wandbRuns(files: string[], baseOf: (file: string, run: string) => string): FoundLog[] {
  const inOrder = files.toSorted((a, b) => (sittingOf(a) < sittingOf(b) ? -1 : 1));
  return Array.from(Map.groupBy(inOrder, identityOf), ([id, paths]) => {
    // A copy of a folder is no further sitting.
    const sittings = [...new Map(paths.map((path) => [sittingOf(path), path])).values()];
    const path = sittings[0] as string;
    return { path, open: () => openRun(id, sittings, baseOf(path, dirname(path))) };
  });
}
