// Patches in git's format: of text files that are changed, added or deleted.
import { applyPatch, formatPatch, parsePatch, reversePatch, type StructuredPatch } from "diff";
import { messageOf, TrialbookError } from "../../system/errors";
import { type Hunk, hunksOf } from "../../text/hunks";

export interface TextFile {
  text: string;
  executable: boolean;
}

/** A side is undefined where the file does not exist. */
export interface FileEdit {
  path: string;
  before: TextFile | undefined;
  after: TextFile | undefined;
}

export interface FilePatch {
  path: string;
  change: "modified" | "added" | "deleted";
  /** Set if the patch gives the file a mode. */
  executable?: boolean;
  hunks: Hunk[];
}

/** Undefined for what a patch cannot carry: bytes that are not UTF-8, or that git takes for binary. */
export function textOfBytes(bytes: Uint8Array): string | undefined {
  const text = Buffer.from(bytes).toString();
  return !text.includes("\0") && Buffer.from(text).equals(bytes) ? text : undefined;
}

const modeOf = (file: TextFile | undefined): string | undefined => file && (file.executable ? "100755" : "100644");

function formatEdit({ path, before, after }: FileEdit): string {
  return formatPatch({
    ...{ isGit: true, isCreate: !before, isDelete: !after, oldHeader: undefined, newHeader: undefined },
    oldFileName: before ? `a/${path}` : "/dev/null",
    newFileName: after ? `b/${path}` : "/dev/null",
    ...(modeOf(before) !== modeOf(after) && { oldMode: modeOf(before), newMode: modeOf(after) }),
    hunks: hunksOf(before?.text ?? "", after?.text ?? ""),
  });
}

/** The same edits always give the same text. */
export function patchOf(edits: readonly FileEdit[]): string {
  const real = edits.filter(({ before, after }) => !Bun.deepEquals(before, after));
  return real
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map(formatEdit)
    .join("");
}

function filePatch(parsed: StructuredPatch): FilePatch {
  const { oldFileName, newFileName, newMode, hunks } = parsed;
  const isDeleted = parsed.isDelete || newFileName === "/dev/null";
  const path = (isDeleted ? oldFileName : newFileName)?.replace(/^[ab]\//, "");
  if (!path) throw new Error("a change names no file");
  if (parsed.isBinary || parsed.isRename || parsed.isCopy || (newMode && !newMode.startsWith("100"))) {
    throw new Error(`${path} is a binary file, a link, or a renamed or copied file`);
  }
  const change = isDeleted ? "deleted" : parsed.isCreate || oldFileName === "/dev/null" ? "added" : "modified";
  return { path, change, hunks, ...(newMode && { executable: newMode === "100755" }) };
}

export function readPatch(text: string): FilePatch[] {
  try {
    return text.trim() === "" ? [] : parsePatch(text).map(filePatch);
  } catch (error) {
    const hint = 'Make it with "git diff --no-renames", of text files alone.';
    throw new TrialbookError("invalid", `the patch cannot be read: ${messageOf(error)}`, hint);
  }
}

function applyHunks(text: string, hunks: Hunk[], backwards = false): string | false {
  const patch = { hunks } as StructuredPatch;
  return applyPatch(text, backwards ? reversePatch(patch) : patch, { autoConvertLineEndings: false });
}

/** The file once patched, undefined if it is then gone, and false if the patch does not fit. Lines may have moved. */
export function patched(
  file: TextFile | undefined,
  { change, executable, hunks }: FilePatch,
): TextFile | undefined | false {
  if ((change === "added") !== (file === undefined)) return false;
  const text = applyHunks(file?.text ?? "", hunks);
  if (change === "deleted") return text === "" && undefined;
  return text !== false && { text, executable: executable ?? file?.executable ?? false };
}

/** Whether the file reads as if the patch had been applied to it. */
export function seemsPatched(file: TextFile | undefined, { change, hunks }: FilePatch): boolean {
  return change === "modified" && !!file && hunks.length > 0 && applyHunks(file.text, hunks, true) !== false;
}

/** How many lines it adds, or removes. */
export function linesOf({ hunks }: FilePatch, sign: "+" | "-"): number {
  return hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line[0] === sign).length, 0);
}
