/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Two runs side by side: only what differs.
import type { JSX } from "preact";
import type { RunDiff } from "../../src/query/run/diff";
import { clip, plural, shortId } from "../../src/text/format";
import { address } from "../addresses";
import { ChangedWords, Hunks } from "../diff";
import { Card } from "../parts";
import { type ChangeSection, describeSame, sectionsOf, textOf } from "./changes";

const MOST_ROWS = 500;

function Section({ section }: { section: ChangeSection }): JSX.Element {
  return (
    <>
      <tr class="part">
        <th colSpan={4}>
          {section.title}
          <span class="muted">
            {describeSame(section)}
            {section.rows.length > MOST_ROWS && `; the first ${MOST_ROWS} are shown`}
          </span>
        </th>
      </tr>
      {section.rows.slice(0, MOST_ROWS).map(([name, ...cells]) => (
        <tr>
          <th scope="row">{textOf(name ?? "")}</th>
          {cells.map((cell) => (
            <td class="mono">{typeof cell === "string" ? clip(cell, 2000) : <ChangedWords pieces={cell} />}</td>
          ))}
        </tr>
      ))}
    </>
  );
}

export function DiffPage({ diff }: { diff: RunDiff }): JSX.Element {
  const { a, b, code } = diff;
  return (
    <>
      <header class="page-head">
        <div>
          <h1>Diff</h1>
          <p class="muted">What differs between two runs</p>
        </div>
        <a class="button" href={address("diff", { a: b, b: a })}>
          Swap
        </a>
        <a class="button" href={address("charts", { runs: `${a},${b}` })}>
          Chart both
        </a>
      </header>
      <div class="stack">
        <div class="table-wrap changes">
          <table>
            <thead>
              <tr>
                <th>Name</th>
                {[a, b].map((id) => (
                  <th>
                    <a class="mono" href={`runs/${id}`}>
                      {shortId(id)}
                    </a>
                  </th>
                ))}
                <th>Change</th>
              </tr>
            </thead>
            <tbody>
              {sectionsOf(diff).map((section) => (
                <Section section={section} />
              ))}
            </tbody>
          </table>
        </div>
        <Card
          title="Code"
          aside={<span class="muted">{code.same ? "the same" : `${plural(code.files.length, "file")} changed`}</span>}
        >
          <div class="stack">
            {code.note && <p class="muted">{code.note}</p>}
            {code.files.map(({ path, status, note, hunks }) => (
              <details open class="changed-file">
                <summary>
                  <code>{path}</code> <span class="muted">{[status, note].filter(Boolean).join(". ")}</span>
                </summary>
                {hunks.length > 0 && <Hunks hunks={hunks} />}
              </details>
            ))}
          </div>
        </Card>
      </div>
    </>
  );
}
