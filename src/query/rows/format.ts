// Flat rows as CSV or as a JSON list, written cell by cell so that what many rows share is spelled once.
import { csvCell } from "../../system/formats/csv";
import { type Json, stringifyJson } from "../../system/formats/json";

export interface RowFormat {
  start(columns: string[]): string;
  /** A cell is its key and its value. */
  key(column: string): string;
  value(value: Json): string;
  /** Around a row's cells, which have commas between them. */
  open: string;
  close: string;
  between: string;
  end: string;
}

export const ROW_FORMATS = {
  csv: {
    start: (columns) => `${columns.map(csvCell).join(",")}\n`,
    key: () => "",
    value: csvCell,
    open: "",
    close: "\n",
    between: "",
    end: "",
  },
  json: {
    start: () => "[",
    key: (column) => `${JSON.stringify(column)}:`,
    value: (value) => stringifyJson(value),
    open: "{",
    close: "}",
    between: ",\n",
    end: "]\n",
  },
} satisfies Record<string, RowFormat>;

export function cellsOf(format: RowFormat, values: Record<string, Json>): string {
  return Object.entries(values)
    .map(([column, value]) => format.key(column) + format.value(value))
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
