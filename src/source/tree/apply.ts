// Applies edits that were made to a frozen tree to the live one, which may have moved on: all of them, or none.
import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { ifPresent, writeAtomic } from "../../system/files";
import { listed } from "../../text/format";
import { isExecutable } from "../gather";
import {
  type FileEdit,
  type FilePatch,
  patched,
  patchOf,
  readPatch,
  seemsPatched,
  type TextFile,
  textOfBytes,
} from "./patch";

export interface AppliedFile {
  path: string;
  /** `merged`: the file had changed elsewhere since. `present`: it had the edit already. */
  how: "written" | "merged" | "present";
}

interface Step extends AppliedFile {
  now: TextFile | undefined;
  next: TextFile | undefined;
}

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

function stepFor(top: string, edit: FileEdit): Step | undefined {
  const { path, before, after } = edit;
  const now = readLive(top, path);
  if (now === false) return undefined;
  if (Bun.deepEquals(now, after)) return { path, how: "present", now, next: now };
  if (Bun.deepEquals(now, before)) return { path, how: "written", now, next: after };
  const patch = readPatch(patchOf([edit]))[0] as FilePatch;
  const [next, isThere] = [patched(now, patch), seemsPatched(now, patch)];
  if (next === false) return isThere ? { path, how: "present", now, next: now } : undefined;
  // If it fits both forwards and backwards, there is no telling whether it was applied.
  return isThere ? undefined : { path, how: "merged", now, next };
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
  const steps = edits.map((edit) => stepFor(top, edit));
  const conflicts = edits.filter((_, index) => !steps[index]).map(({ path }) => path);
  if (conflicts.length > 0) {
    const message = `nothing was changed: the patch conflicts with what has been done to ${listed(conflicts)} since`;
    throw new TrialbookError("conflict", message, 'Undo that first, or merge by hand from "trialbook search diff".');
  }
  const done: Step[] = [];
  try {
    for (const step of steps as Step[]) {
      if (step.how !== "present") put(join(top, step.path), step.next);
      done.push(step);
    }
  } catch (error) {
    for (const { path, now, how } of done) if (how !== "present") put(join(top, path), now);
    throw error;
  }
  return done.map(({ path, how }) => ({ path, how }));
}
