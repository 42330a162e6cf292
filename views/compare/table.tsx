/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The verdict, and the table with its dot plot. Pages, reports and the snapshot share them.
import type { ComponentChildren, JSX } from "preact";
import { columnsOf } from "../../src/query/compare/columns";
import type { ComparedCondition, Comparison } from "../../src/query/compare/comparison";
import { conditionOf, marksOf, unitWord, verdictLines } from "../../src/query/compare/words";
import { clip, formatPairs, fullValue, plural } from "../../src/text/format";
import { Axis, AxisLabels, Dots } from "./dot-plot";

const MOST_ROWS = 100;
/** The first rows have the colours of their curves. */
const COLOURED = 6;

export const toneOf = (place: number): string => `--tone: var(--series-${place < COLOURED ? place : 7})`;

export function Verdict({
  comparison,
  children,
}: {
  comparison: Comparison;
  children?: ComponentChildren;
}): JSX.Element {
  const [headline, reason] = verdictLines(comparison);
  return (
    <div class={`verdict notice ${comparison.outcome === "undecided" ? "warn" : "good"}`}>
      <div>
        <strong>{headline.slice(0, -1)}</strong>
        <p>{reason}</p>
      </div>
      {children}
    </div>
  );
}

export function Notes({ notes }: { notes: string[] }): JSX.Element | null {
  if (notes.length === 0) return null;
  return (
    <ul class="caveats" aria-label="Notes">
      {notes.map((note) => (
        <li>{note}</li>
      ))}
    </ul>
  );
}

interface TableProps {
  comparison: Comparison;
  /** Where a condition's name leads. */
  linkTo?: (row: ComparedCondition) => string;
}

export function ComparisonTable({ comparison, linkTo }: TableProps): JSX.Element {
  const { conditions, common, metric } = comparison;
  const baseline = conditionOf(comparison, comparison.baseline);
  const rows = [...new Set([...(baseline ? [baseline] : []), ...conditions.slice(0, MOST_ROWS)])];
  const [columns, marks, axis] = [columnsOf(comparison), marksOf(comparison), new Axis(rows)];
  const reference = rows[0]?.mean ?? null;
  return (
    <div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and in a snapshot holds no link to focus */}
      <div class="table-wrap comparison" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>Condition</th>
              <th class="plot">
                <AxisLabels axis={axis} metric={metric} />
              </th>
              {columns.map(([heading]) => (
                <th class="number">{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr style={toneOf(conditions.indexOf(row))}>
                <th scope="row">
                  <a class="mono" href={linkTo?.(row)} title={clip(fullValue(row.settings), 2000)}>
                    {row.label}
                  </a>
                  {marks(row).map((mark) => (
                    <span class={`standing ${mark}`}>{mark}</span>
                  ))}
                </th>
                <td class="plot">
                  <Dots axis={axis} row={row} reference={reference} />
                </td>
                {columns.map(([, cell], at) => (
                  <td class={at === 1 ? "number deciding" : "number"}>{cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="caption muted">
        {conditions.length > MOST_ROWS && `The best ${MOST_ROWS} of ${plural(conditions.length, "condition")}. `}
        {`Large dots are means, bars their ${comparison.rule === "anytime" ? "anytime-valid " : ""}95% intervals over ${unitWord(comparison)}s, and small dots single runs. `}
        {baseline && "Δ is the difference from the baseline, with its 95% interval. "}
        {Object.keys(common).length > 0 && `The same in all: ${clip(formatPairs(common, fullValue), 400)}`}
      </p>
    </div>
  );
}
