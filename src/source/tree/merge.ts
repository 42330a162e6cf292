// An edit that was made to a frozen file, joined with what has been done to that file since.
import { diff3Merge } from "node-diff3";
import { listed } from "../../text/format";
import { type FileEdit, type FilePatch, patchOf, readPatch, seemsPatched, type TextFile } from "./patch";

export interface AppliedFile {
  path: string;
  /** `merged`: the file had changed elsewhere since. `present`: it had the edit already. */
  how: "written" | "merged" | "present";
}

export interface Merge extends AppliedFile {
  now: TextFile | undefined;
  next: TextFile | undefined;
}

const linesIn = ({ text }: TextFile): string[] => text.split(/(?<=\n)/);

/** By three ways, since a patch alone also fits another block that reads the same. */
function mergedFile(now: TextFile, before: TextFile, after: TextFile): TextFile | undefined {
  const regions = diff3Merge(linesIn(now), linesIn(before), linesIn(after));
  if (regions.some(({ conflict }) => conflict)) return undefined;
  const { executable } = before.executable === after.executable ? now : after;
  return { text: regions.flatMap(({ ok = [] }) => ok).join(""), executable };
}

/** Undefined for a conflict. `now` is false where something other than a text file is in the way. */
export function mergeEdit(now: TextFile | undefined | false, edit: FileEdit): Merge | undefined {
  const { path, before, after } = edit;
  if (now === false) return undefined;
  if (Bun.deepEquals(now, after)) return { path, how: "present", now, next: now };
  if (Bun.deepEquals(now, before)) return { path, how: "written", now, next: after };
  const next = now && before && after && mergedFile(now, before, after);
  if (!next) return undefined;
  if (Bun.deepEquals(next, now)) return { path, how: "present", now, next };
  // If it also fits backwards, there is no telling whether it was applied.
  return seemsPatched(now, readPatch(patchOf([edit]))[0] as FilePatch) ? undefined : { path, how: "merged", now, next };
}

/** Undefined if every edit has its merge. */
export function conflictIn(edits: readonly FileEdit[], merges: readonly (Merge | undefined)[]): string | undefined {
  const paths = edits.filter((_, at) => !merges[at]).map(({ path }) => path);
  return paths.length > 0 ? `the patch conflicts with what has been done to ${listed(paths)} since` : undefined;
}
