// The rows of a CSV under its header, however a spreadsheet saved it.
import { createReadStream } from "node:fs";
import Papa from "papaparse";
import { suggest, TrialbookError } from "../system/errors";

export interface CsvSource {
  path: string;
  /** Only this many bytes are read, so a file that grows meanwhile reads the same twice. */
  size: number;
  /** A last line with no newline is still being written, and is left out. */
  growing: boolean;
}

export interface CsvLayout {
  delimiter: string;
  newline: "\n" | "\r";
  /** The header's row, counted from 1 as a spreadsheet does. */
  row: number;
  width: number;
  /** Where each wanted column is. */
  columns: number[];
}

const DELIMITERS = [",", ";", "\t", "|"];
const MOST_ROWS_ABOVE = 50;
const MAX_ROW_LENGTH = 2 ** 20;
const CHUNK_BYTES = 2 ** 17;

export function rowError({ path }: CsvSource, row: number, message: string, hint: string): TrialbookError {
  return new TrialbookError("invalid", `${path}, row ${row}: ${message}`, hint);
}

export const notUtf8 = (source: CsvSource, row: number): TrialbookError =>
  rowError(source, row, "the file is not UTF-8 text", 'Save it as "CSV UTF-8".');

export const isBlank = (cells: string[]): boolean => cells.every((cell) => cell.trim() === "");

const loosely = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");

/** The columns of exactly that name, or else those that differ only in case and spacing. */
function matching(cells: string[], name: string): number[] {
  const where = (same: (cell: string) => boolean): number[] => cells.flatMap((cell, at) => (same(cell) ? [at] : []));
  const exact = where((cell) => cell.trim() === name);
  return exact.length > 0 ? exact : where((cell) => loosely(cell) === loosely(name));
}

/** The header is the first row that names the wanted columns. Undefined if the file holds nothing yet. */
export async function findLayout(source: CsvSource, names: string[]): Promise<CsvLayout | undefined> {
  const start = new TextDecoder().decode(
    await Bun.file(source.path).slice(0, Math.min(source.size, MAX_ROW_LENGTH)).bytes(),
  );
  if (start.includes("\0")) throw notUtf8(source, 1);
  const newline = start.includes("\n") ? "\n" : "\r";
  const isCut = source.growing && source.size <= MAX_ROW_LENGTH;
  const head = isCut ? start.slice(0, start.lastIndexOf(newline) + 1) : start;
  if (/^[\s,;|]*$/.test(head)) return undefined;
  const candidates = DELIMITERS.flatMap((delimiter) =>
    Papa.parse<string[]>(head, { delimiter, newline, preview: MOST_ROWS_ABOVE + 1 }).data.map((cells, at) => {
      const matches = names.map((name) => matching(cells, name));
      const found = matches.filter((columns) => columns.length > 0).length;
      const words = cells.filter((cell) => /\p{L}/u.test(cell)).length;
      return { delimiter, cells, matches, found, row: at + 1, rank: found === names.length ? 0 : words };
    }),
  );
  const best = candidates.reduce((a, b) => ((b.found - a.found || b.rank - a.rank) > 0 ? b : a));
  const { delimiter, cells, matches, row } = best;
  const columns = matches.map(([column, second], at) => {
    const name = names[at] as string;
    const known = cells.map((cell) => cell.trim().slice(0, 80)).filter(Boolean);
    if (column === undefined && known.some((cell) => cell.includes("\ufffd"))) throw notUtf8(source, row);
    if (column === undefined) throw rowError(source, row, `no column "${name}"`, suggest(name, known));
    if (second === undefined) return column;
    throw rowError(source, row, `"${name}" could be column ${column + 1} or ${second + 1}`, "Rename one of them.");
  });
  return { delimiter, newline, row, width: cells.length, columns };
}

/** Calls `visit` with each row under the header until it returns true. Other work goes on between chunks. */
export async function eachRow(
  source: CsvSource,
  layout: CsvLayout,
  visit: (cells: string[], row: number) => boolean,
): Promise<void> {
  const parser = new Papa.Parser({ delimiter: layout.delimiter, newline: layout.newline });
  const decoder = new TextDecoder();
  let rest = "";
  let row = 0;
  const parse = (text: string, isLast: boolean): boolean => {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, !isLast);
    // An error in the row that the chunk cuts short may be the cut's doing, and that row is parsed again.
    const badQuote = row + 1 + (errors[0]?.row ?? Number.NaN);
    for (const cells of data) {
      if (++row <= layout.row) continue;
      if (row === badQuote) throw rowError(source, row, "a quote is not closed", 'Close it, and write " inside as "".');
      if (visit(cells, row)) return true;
    }
    rest = text.slice(meta.cursor);
    if (rest.length <= MAX_ROW_LENGTH) return false;
    throw rowError(source, row + 1, "the row is over the limit of 1 MiB", "Look for a quote that is not closed.");
  };
  for await (const bytes of createReadStream(source.path, { end: source.size - 1, highWaterMark: CHUNK_BYTES })) {
    if (parse(rest + decoder.decode(bytes, { stream: true }), false)) return;
    await new Promise(setImmediate);
  }
  if (!source.growing) parse(rest, true);
}
