// Applies edits that were made to a frozen tree to the live one, which may have moved on: all of them, or none.
import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { ifPresent, writeAtomic } from "../../system/files";
import { isExecutable } from "../gather";
import { type AppliedFile, conflictIn, type Merge, mergeEdit } from "./merge";
import { type FileEdit, type TextFile, textOfBytes } from "./patch";

/** False if what is there, or on the way there, is a link or is not text. */
function readLive(top: string, path: string): TextFile | undefined | false {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (ifPresent(() => lstatSync(join(top, folder)))?.isDirectory() === false) return false;
  }
  const stats = ifPresent(() => lstatSync(join(top, path)));
  if (!stats) return undefined;
  const text = stats.isFile() ? textOfBytes(readFileSync(join(top, path))) : undefined;
  return text !== undefined && { text, executable: isExecutable(stats.mode) };
}

function put(place: string, file: TextFile | undefined): void {
  if (!file) {
    rmSync(place, { force: true });
    return;
  }
  const mode = ifPresent(() => lstatSync(place).mode & 0o777);
  mkdirSync(dirname(place), { recursive: true });
  writeAtomic(place, file.text, { mode: file.executable ? 0o777 : 0o666 });
  if (mode !== undefined && isExecutable(mode) === file.executable) chmodSync(place, mode);
}

/** The edits' paths start at `top`. */
export function applyEdits(top: string, edits: readonly FileEdit[]): AppliedFile[] {
  const steps = edits.map((edit) => mergeEdit(readLive(top, edit.path), edit));
  const conflict = conflictIn(edits, steps);
  if (conflict) {
    const message = `nothing was changed: ${conflict}`;
    throw new TrialbookError("conflict", message, 'Undo that first, or merge by hand from "trialbook search diff".');
  }
  const done: Merge[] = [];
  try {
    for (const step of steps as Merge[]) {
      if (step.how !== "present") put(join(top, step.path), step.next);
      done.push(step);
    }
  } catch (error) {
    for (const { path, now, how } of done) if (how !== "present") put(join(top, path), now);
    throw error;
  }
  return done.map(({ path, how }) => ({ path, how }));
}
