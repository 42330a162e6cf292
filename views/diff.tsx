/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A unified diff. A page that shows one lists "diff.css" among its assets.

import type { JSX } from "preact";
import { changedWords, type Piece } from "../src/text/changed-words";
import { clip, plural } from "../src/text/format";
import { type Hunk, hunkHeading, hunksOf } from "../src/text/hunks";

export const MOST_LINES = 3000;
/** Beyond this a line is prose or data, and is shown by its changed words. */
const LONG_LINE = 300;
const LONGEST_LINE = 2000;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "\\": "remark" };

export function ChangedWords({ pieces }: { pieces: Piece[] }): JSX.Element {
  return <>{pieces.map(({ text, changed }) => (changed ? <mark>{text}</mark> : text))}</>;
}

/** By their places, the long lines that replace one another. */
function rewordings({ lines }: Hunk): Map<number, Piece[]> {
  const found = new Map<number, Piece[]>();
  const signs = lines.slice(0, MOST_LINES).map((line) => line.charAt(0));
  for (const { index, 1: removed = "", 2: remark = "", 3: added = "" } of signs.join("").matchAll(/(-+)(\\?)(\+*)/g)) {
    for (let at = index; removed.length === added.length && at < index + added.length; at++) {
      const places = [at, at + removed.length + remark.length];
      const [before = "", after = ""] = places.map((place) => lines[place]?.slice(1).replaceAll("\r", "␍"));
      if (Math.min(before.length, after.length) <= LONG_LINE) continue;
      for (const [side, pieces] of changedWords(before, after).entries()) found.set(places[side] as number, pieces);
    }
  }
  return found;
}

function rowsOf(hunk: Hunk): JSX.Element[] {
  let [before, after] = [hunk.oldStart, hunk.newStart];
  const heading = (
    <tr class="hunk">
      <td colSpan={3}>{hunkHeading(hunk)}</td>
    </tr>
  );
  const reworded = rewordings(hunk);
  const rows = hunk.lines.map((line, at) => (
    <tr class={KINDS[line.charAt(0)]}>
      <td>{/^[ -]/.test(line) && before++}</td>
      <td>{/^[ +]/.test(line) && after++}</td>
      <td>
        {clip(line, LONGEST_LINE)
          .slice(0, reworded.has(at) ? 1 : undefined)
          .replaceAll("\r", "␍")}
        <ChangedWords pieces={reworded.get(at) ?? []} />
      </td>
    </tr>
  ));
  return [heading, ...rows];
}

export function Hunks({ hunks }: { hunks: Hunk[] }): JSX.Element {
  if (hunks.length === 0) return <p class="muted">No line differs.</p>;
  const rows = hunks.flatMap(rowsOf);
  return (
    <table class="diff">
      <tbody>
        {rows.slice(0, MOST_LINES)}
        {rows.length > MOST_LINES && (
          <tr class="hunk">
            <td colSpan={3}>and {plural(rows.length - MOST_LINES, "more line")}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

export function Diff({ before, after }: { before: string; after: string }): JSX.Element {
  return <Hunks hunks={hunksOf(before, after)} />;
}
