/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The rows and columns of the workspace.

import type { JSX } from "preact";
import { Rounding } from "../../../src/query/compare/words";
import type { Outlook } from "../../../src/query/run/outlook";
import type { Column } from "../../../src/query/table/table";
import type { Row, Sheet, SheetCell } from "../../../src/query/workspace/sheet";
import { allOf } from "../../../src/query/workspace/view";
import { cutApart } from "../../../src/text/apart";
import { clip, formatDuration, fullValue, plural, shortId } from "../../../src/text/format";
import { type BoardLine, Swatch } from "../../chart";
import { State } from "../../parts";
import { cellText, columnLabel } from "../cells";
import { labelOf, Name, runLabel } from "../names";
import { Tags } from "../notes";
import { RunProgress } from "../outlook";
import { changing, type View } from "./view";

export function lineOf({ key, name, colour, run }: Row): BoardLine {
  return { key, colour, live: run?.state === "running", label: run ? runLabel(name, key, run.seed) : labelOf(name) };
}

function Heading({ column, label, view }: { column: Column; label: string; view: View }): JSX.Element {
  const { key, goal, sorted } = column;
  const descending = sorted ? sorted === "ascending" : goal === "max" || /_at$/.test(key);
  const better = goal ? `; ${goal === "max" ? "higher" : "lower"} is better` : "";
  return (
    <a {...changing(view, { sort: descending ? `-${key}` : key, offset: 0 })} title={`Sort by ${key}${better}`}>
      {label}
    </a>
  );
}

interface CellProps {
  column: Column;
  cell: SheetCell;
  /** How this column's long texts are cut, and its means rounded. */
  look: { cut: (text: string) => string; rounding: Rounding };
}

function lookOf({ field, key }: Column, cells: SheetCell[]): CellProps["look"] {
  const texts = cells.flatMap((cell) => ("value" in cell ? cellText(field, cell.value) : []));
  const conditions = cells.map((cell) => ({ metrics: { [key]: { sd: "sd" in cell ? cell.sd : null } } }));
  return { cut: cutApart(texts, 48), rounding: new Rounding({ conditions }, key) };
}

function Mean({ column, cell, look }: CellProps & { cell: Extract<SheetCell, { n: number }> }): JSX.Element {
  const { mean, sd, n, odd, missing } = cell;
  const shown = (value: number | null): string =>
    column.key === "duration_s" && value !== null ? formatDuration(value) : look.rounding.number(value, sd);
  return (
    <span title={`The mean and standard deviation of ${plural(n, "completed run")}`}>
      {shown(mean)}
      {sd !== null && <small class="muted">± {shown(sd)}</small>}
      {odd > 0 && <small class="odd">{odd} not finite</small>}
      {missing > 0 && n + odd > 0 && <small class="odd">{missing} missing</small>}
    </span>
  );
}

function CellView({ column, cell, look }: CellProps): JSX.Element {
  if ("mean" in cell) return <Mean column={column} cell={cell} look={look} />;
  if ("different" in cell) return <span class="muted">{plural(cell.different, "value")}</span>;
  const { value } = cell;
  if (value === undefined) return <span class="muted">–</span>;
  if (column.key === "state") return <State state={String(value)} />;
  if (column.key === "tags") return <Tags tags={value as string[]} />;
  const [shown, whole] = [look.cut(cellText(column.field, value)), clip(fullValue(value), 2000)];
  const isOdd = column.field.kind === "metrics" && /^(NaN|-?Infinity)$/.test(shown);
  return (
    <span title={whole === shown ? undefined : whole} class={isOdd ? "odd" : undefined}>
      {shown}
    </span>
  );
}

interface RowNameProps {
  row: Row;
  view: View;
  outlook: Outlook | undefined;
}

function RowName({ row: { key, name, run, group }, view, outlook }: RowNameProps): JSX.Element {
  if (!group) {
    return (
      <div>
        <a href={`runs/${key}`}>
          <Name name={name} />
        </a>
        <small class="muted">
          <span class="mono">{shortId(key)}</span>
          {run?.seed != null && ` · seed ${run.seed}`}
          {run && run.state !== "completed" && <State state={outlook?.stopping ? "stopping" : run.state} />}
        </small>
        {outlook?.progress && (
          <small class="muted">
            <RunProgress outlook={outlook} />
          </small>
        )}
      </div>
    );
  }
  const repeats = (new Map(group.states).get("completed") ?? 0) - group.counted;
  const inside = { where: allOf([view.where, group.filter]), group: "", offset: 0, selected: "" };
  return (
    <div>
      <a {...changing(view, inside)} title="Show its runs">
        <Name name={name} />
      </a>
      <small class="muted">
        {group.condition && <span class="mono">{shortId(group.condition)} · </span>}
        {`n = ${group.counted.toLocaleString("en-US")}`}
        {repeats > 0 && ` · ${repeats} more repeat a seed`}
        {group.states.map(
          ([state, runs]) =>
            state !== "completed" && (
              <span class="state" data-state={state}>{`${runs.toLocaleString("en-US")} ${state}`}</span>
            ),
        )}
        {group.sources > 1 && <span class="odd">{` · mixes ${group.sources} versions of the code`}</span>}
      </small>
    </div>
  );
}

interface TableProps {
  sheet: Sheet;
  view: View;
  outlooks: Map<string, Outlook>;
}

export function Table({ sheet: { columns, rows }, view, outlooks }: TableProps): JSX.Element {
  const selected = new Set(view.selected?.split(","));
  const classes = columns.map(({ field: { kind }, numeric }, at) =>
    [kind, numeric && "number", kind !== columns[at - 1]?.field.kind && "first"].filter(Boolean).join(" "),
  );
  const shorten = cutApart(
    columns.map(({ field }) => columnLabel(field)),
    28,
  );
  const looks = columns.map((column, at) =>
    lookOf(
      column,
      rows.map((row) => row.cells[at] as SheetCell),
    ),
  );
  return (
    <div class="table-wrap run-table" id="run-table" data-columns={columns.map(({ key }) => key).join()}>
      <table>
        <thead>
          <tr>
            <th>
              <input type="checkbox" id="select-page" aria-label="Select every row on this page" />
              {view.group ? "Group" : "Run"}
            </th>
            {columns.map((column, at) => (
              <th class={classes[at]} aria-sort={column.sorted}>
                <Heading column={column} label={shorten(columnLabel(column.field))} view={view} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => {
            const line = lineOf(row);
            return (
              <tr id={`run-${row.key}`} data-series={row.key}>
                <th scope="row">
                  <div class="row-head">
                    <input
                      type="checkbox"
                      value={row.key}
                      checked={selected.has(row.key)}
                      aria-label={`Select ${row.run ? row.key : line.label}`}
                    />
                    <Swatch line={line} />
                    <RowName row={row} view={view} outlook={outlooks.get(row.key)} />
                  </div>
                </th>
                {columns.map((column, at) => (
                  <td class={classes[at]}>
                    <CellView column={column} cell={row.cells[at] as SheetCell} look={looks[at] as CellProps["look"]} />
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
