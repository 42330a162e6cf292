/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The rows and columns of the run table.
import type { JSX } from "preact";
import type { Column, RunTable } from "../../src/query/table/table";
import type { Json } from "../../src/system/formats/json";
import { clip, fullValue, shortId } from "../../src/text/format";
import { State } from "../parts";
import { cellText, columnLabel } from "./cells";
import { Tags } from "./notes";

/** All that decides what the table shows. It is the address's query. */
export interface View {
  where?: string;
  sort?: string;
  columns?: string;
  /** The ticked runs' ids, separated by commas. */
  selected?: string;
  limit?: number;
  offset?: number;
}

/** Without the parts that are empty or zero. */
export function address(path: string, query: View & Record<string, unknown>): string {
  const parts = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return parts.length > 0 ? `${path}?${new URLSearchParams(parts)}` : path;
}

function Heading({ column, view }: { column: Column; view: View }): JSX.Element {
  const { key, field, goal, sorted } = column;
  const descending = sorted ? sorted === "ascending" : goal === "max" || /_at$/.test(key);
  const better = goal ? `; ${goal === "max" ? "higher" : "lower"} is better` : "";
  const sort = descending ? `-${key}` : key;
  return (
    <a href={address("runs", { ...view, sort, offset: 0 })} title={`Sort by ${key}${better}`} data-view>
      {clip(columnLabel(field), 40)}
    </a>
  );
}

function Cell({ column: { key, field }, value }: { column: Column; value: Json | undefined }): JSX.Element {
  if (value === undefined) return <span class="muted">–</span>;
  if (key === "state") return <State state={String(value)} />;
  if (key === "tags") return <Tags tags={value as string[]} />;
  const shown = clip(cellText(field, value), 60);
  const whole = clip(fullValue(value), 2000);
  return <span title={whole === shown ? undefined : whole}>{shown}</span>;
}

export function Table({ table: { id, columns, rows }, view }: { table: RunTable; view: View }): JSX.Element {
  const selected = new Set(view.selected?.split(","));
  const classes = columns.map(({ field: { kind }, numeric }, at) =>
    [kind, numeric && "number", at > 0 && kind !== columns[at - 1]?.field.kind && "first"].filter(Boolean).join(" "),
  );
  return (
    <div class="table-wrap run-table" id="run-table" data-columns={columns.map(({ key }) => key).join()}>
      <table>
        <thead>
          <tr>
            <th aria-sort={id.sorted}>
              <input type="checkbox" id="select-page" aria-label="Select every run on this page" />
              <Heading column={id} view={view} />
            </th>
            {columns.map((column, at) => (
              <th class={classes[at]} aria-sort={column.sorted}>
                <Heading column={column} view={view} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr id={`run-${row.id}`}>
              <th scope="row">
                <input type="checkbox" value={row.id} checked={selected.has(row.id)} aria-label={`Select ${row.id}`} />
                <a class="mono" href={`runs/${row.id}`}>
                  {shortId(row.id)}
                </a>
              </th>
              {columns.map((column, at) => (
                <td class={classes[at]}>
                  <Cell column={column} value={row.cells[at]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
