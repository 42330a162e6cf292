/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A unified diff. A page that shows one lists "diff.css" among its assets.
import type { JSX } from "preact";
import { clip, plural } from "../src/text/format";
import { type Hunk, hunkHeading, hunksOf } from "../src/text/hunks";

const MOST_LINES = 3000;
const LONGEST_LINE = 2000;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "\\": "remark" };

function rowsOf(hunk: Hunk): JSX.Element[] {
  let [before, after] = [hunk.oldStart, hunk.newStart];
  const heading = (
    <tr class="hunk">
      <td colSpan={3}>{hunkHeading(hunk)}</td>
    </tr>
  );
  const rows = hunk.lines.map((line) => (
    <tr class={KINDS[line.charAt(0)]}>
      <td>{/^[ -]/.test(line) && before++}</td>
      <td>{/^[ +]/.test(line) && after++}</td>
      <td>{clip(line, LONGEST_LINE).replaceAll("\r", "␍")}</td>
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
