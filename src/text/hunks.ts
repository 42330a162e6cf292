// The lines that differ between two texts, for pages and the terminal alike.
import { type StructuredPatchHunk, structuredPatch } from "diff";

/** Each of its `lines` starts with a space, `-` or `+`, or with `\` for a remark on the line before. */
export type Hunk = StructuredPatchHunk;

/** The search takes time in the square of this. */
const MOST_CHANGED_LINES = 2000;

function wholesale(before: string, after: string): Hunk {
  const [old = [], added = []] = [before, after].map((text) => (text ? text.replace(/\n$/, "").split("\n") : []));
  const end = (text: string): string[] => (text === "" || text.endsWith("\n") ? [] : ["\\ No newline at end of file"]);
  const lines = [...old.map((line) => `-${line}`), ...end(before), ...added.map((line) => `+${line}`), ...end(after)];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: added.length, lines };
}

/** Texts that differ in over MOST_CHANGED_LINES lines read as one wholly replaced by the other. */
export function hunksOf(before: string, after: string): Hunk[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MOST_CHANGED_LINES });
  return patch?.hunks ?? [wholesale(before, after)];
}

export function hunkHeading({ oldStart, oldLines, newStart, newLines }: Hunk): string {
  // In a unified diff, an empty range names the line before it.
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}
