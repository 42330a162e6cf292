// Flat rows as CSV or as a JSON list, written cell by cell so that what many rows share is spelled once.
import { csvCell } from "../../system/formats/csv";
import { type Json, stringifyJson } from "../../system/formats/json";

export interface RowFormat {
  start(columns: string[]): string;
  cell(column: string, value: Json): string;
  /** From cells with commas between them. */
  row(cells: string): string;
  between: string;
  end: string;
}

export const ROW_FORMATS = {
  csv: {
    start: (columns) => `${columns.map(csvCell).join(",")}\n`,
    cell: (_, value) => csvCell(value),
    row: (cells) => `${cells}\n`,
    between: "",
    end: "",
  },
  json: {
    start: () => "[",
    cell: (column, value) => `${JSON.stringify(column)}:${stringifyJson(value)}`,
    row: (cells) => `{${cells}}`,
    between: ",\n",
    end: "]\n",
  },
} satisfies Record<string, RowFormat>;

export function cellsOf(format: RowFormat, values: Record<string, Json>): string {
  return Object.entries(values)
    .map(([column, value]) => format.cell(column, value))
    .join(",");
}

export async function* tableText(
  format: RowFormat,
  columns: string[],
  pieces: AsyncIterable<string[]>,
): AsyncGenerator<string> {
  yield format.start(columns);
  let before = "";
  for await (const rows of pieces) {
    if (rows.length === 0) continue;
    yield before + rows.join(format.between);
    before = format.between;
  }
  yield format.end;
}
