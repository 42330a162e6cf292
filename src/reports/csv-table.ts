// The chosen columns of a CSV, checked, and cut down to what a chart and its table show.
import { TrialbookError } from "../system/errors";
import { clip } from "../text/format";
import { type DecimalMark, markOf, readNumber } from "./csv-numbers";
import { type CsvLayout, type CsvSource, eachRow, findLayout, isBlank, notUtf8, rowError } from "./csv-rows";
import type { LineDeclaration } from "./declaration";
import { Thinner } from "./thinning";

export interface CsvTable {
  /** How many rows the file holds. */
  count: number;
  /** The rows to draw: x, then each y. NaN is a gap. */
  points: number[][];
  /** The latest rows, with each cell as it was written. */
  latest: string[][];
  /** What became of a last line with no line ending, which may be half written. */
  unended?: "read" | "left out";
}

const MOST_TABLE_ROWS = 100;

/** Settled by the first chosen cell that can be read in only one way. */
async function findMark(source: CsvSource, layout: CsvLayout): Promise<DecimalMark> {
  let mark: DecimalMark | undefined;
  let doubt: { cell: string; row: number } | undefined;
  await eachRow(source, layout, (cells, row) =>
    layout.columns.some((column) => {
      const cell = cells[column]?.trim() ?? "";
      const told = markOf(cell);
      if (told !== "either") mark = told;
      // Semicolons are the sign of a locale where 1.234 may be a thousand and more.
      else if (cell.includes(",") || layout.delimiter === ";") doubt ??= { cell, row };
      else if (layout.delimiter === ",") mark = "point";
      return mark !== undefined;
    }),
  );
  if (mark || !doubt) return mark ?? "point";
  const hint = 'Add "decimal: comma" or "decimal: point" to the block in report.yaml.';
  throw rowError(source, doubt.row, `"${doubt.cell}" is ambiguous: it may hold decimals or thousands`, hint);
}

/** With no `mark`, gives up at the first point or comma: a file of whole numbers is then read only once. */
async function readRows(source: CsvSource, layout: CsvLayout, names: string[], mark?: DecimalMark): Promise<CsvTable> {
  const thinner = new Thinner(names.length - 1);
  const latest: string[][] = [];
  let previous = Number.NEGATIVE_INFINITY;
  let needsMark = false;
  await eachRow(source, layout, (cells, row) => {
    const chosen = layout.columns.map((column) => cells[column]?.trim() ?? "");
    if (chosen[0] === "" && isBlank(cells)) return false;
    needsMark = !mark && chosen.some((cell) => cell.includes(".") || cell.includes(","));
    if (needsMark) return true;
    if (cells.length > layout.width && !isBlank(cells.slice(layout.width))) {
      const message = `there are ${cells.length} cells under a header of ${layout.width}`;
      throw rowError(source, row, message, `Put quotes around a cell that holds "${layout.delimiter}".`);
    }
    const values = chosen.map((cell, at) => {
      const value = cell === "" ? Number.NaN : readNumber(cell, mark ?? "point");
      if (!Number.isNaN(value) || (cell === "" && at > 0)) return value;
      if (cell.includes("\ufffd")) throw notUtf8(source, row);
      const message = `"${clip(cell, 40)}" in column "${names[at]}" is not a finite number`;
      if (markOf(cell)) throw rowError(source, row, `${message} with a decimal ${mark}`, "Use one mark throughout.");
      throw rowError(source, row, message, at > 0 ? "Write a number, or nothing for a gap." : "Every row needs its x.");
    });
    const x = values[0] as number;
    if (x <= previous) {
      const message = `"${names[0]}" must rise, but goes from ${previous} to ${x}`;
      throw rowError(source, row, message, "Sort the rows by it, and keep one row for each value.");
    }
    previous = x;
    latest[thinner.count % MOST_TABLE_ROWS] = chosen;
    thinner.add(values);
    return false;
  });
  if (needsMark) return readRows(source, layout, names, await findMark(source, layout));
  const oldest = thinner.count % MOST_TABLE_ROWS;
  return {
    count: thinner.count,
    points: thinner.finish(),
    latest: [...latest.slice(oldest), ...latest.slice(0, oldest)],
  };
}

export const EMPTY_TABLE: CsvTable = { count: 0, points: [], latest: [] };

type Chosen = Pick<LineDeclaration, "x" | "y" | "decimal">;

async function readTable(source: CsvSource, block: Chosen): Promise<CsvTable> {
  const names = [block.x, ...block.y];
  const layout = await findLayout(source, names);
  return layout ? readRows(source, layout, names, block.decimal) : EMPTY_TABLE;
}

/** Says what became of a last line with no line ending. When `live`, one that is not a good row is no error. */
export async function readTableSoFar(source: CsvSource, block: Chosen, live: boolean): Promise<CsvTable> {
  const last = await Bun.file(source.path)
    .slice(Math.max(0, source.size - 1), source.size)
    .text();
  if (/^[\r\n]?$/.test(last)) return readTable(source, block);
  try {
    return { ...(await readTable(source, block)), unended: source.growing ? "left out" : "read" };
  } catch (error) {
    if (!live || source.growing || !(error instanceof TrialbookError)) throw error;
    return { ...(await readTable({ ...source, growing: true }, block)), unended: "left out" };
  }
}
