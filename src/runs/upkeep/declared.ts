// Which of a run's files it declared as artifacts.
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { unlessDamaged } from "../../system/errors";
import { isInside } from "../../system/files";
import { isObject, tryParseObject } from "../../system/formats/json";
import { asSeenBy, readBatch } from "../batch/record";
import { chunkPaths } from "../events/chunks";
import type { Home } from "../home";
import { isFinished } from "../run/record";
import { recordIfSound } from "./remove";

/** The paths, from the run's folder, of the artifacts in a chunk of events. */
export function declaredIn(events: string): string[] {
  return (events.includes('"artifact"') ? events.split("\n") : []).flatMap((line) => {
    const event = line.includes('"artifact"') ? tryParseObject(line)?.event : undefined;
    return isObject(event) && event.type === "artifact" && typeof event.path === "string" ? event.path : [];
  });
}

/** A runner stores the last of the declared files at the run's end. Whether it died first, and left one among `files`. */
export function holdsUnstored(home: Home, workspace: string, files: readonly { path: string }[]): boolean {
  const runDir = dirname(workspace);
  const record = files.length > 0 ? recordIfSound(runDir) : undefined;
  if (!record || isFinished(record.phase)) return false;
  const batch = unlessDamaged(() => readBatch(home, record.batch ?? ""));
  const globs = (batch && asSeenBy(batch, record.condition).workload.artifacts) ?? [];
  const declared = [
    ...globs.flatMap((glob) => [...new Bun.Glob(glob).scanSync({ cwd: workspace, onlyFiles: false })]),
    ...chunkPaths(runDir)
      .flatMap((chunk) => declaredIn(readFileSync(chunk, "utf8")))
      .flatMap((path) => [path, relative("artifacts", path)]),
  ];
  return [...new Set(declared)].some((name) => files.some(({ path }) => isInside(join(workspace, name), path)));
}
