/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The leader against one rival, on each slice of the instances.
import type { JSX } from "preact";
import type { Comparison, Slices } from "../../src/query/compare/comparison";
import { describeSlices, sliceRows } from "../../src/query/compare/slice-words";

const MARKS = { better: "▲ ", worse: "▼ ", undecided: "" };

export function SliceTable({ comparison, slices }: { comparison: Comparison; slices: Slices }): JSX.Element {
  const [headings = [], ...rows] = sliceRows(slices);
  return (
    <section class="stack">
      <p>{describeSlices(comparison, slices)}</p>
      <div class="table-wrap flips slices">
        <table>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {slices.slices.map(({ outcome }, at) => (
              <tr>
                <th scope="row">{rows[at]?.[0]}</th>
                {rows[at]?.slice(1, -1).map((cell) => (
                  <td>{cell}</td>
                ))}
                <td class={outcome}>{MARKS[outcome] + outcome}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
