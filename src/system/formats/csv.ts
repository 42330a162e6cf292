// CSV for spreadsheets, in which users' text stays text.
import Papa from "papaparse";
import type { Json } from "./json";

/** Each row with its line break. Text that a spreadsheet would take for a formula gets a leading quote mark. */
export function csvLines(rows: Json[][]): string {
  // The library's own pattern lets through a formula that has a line break in it.
  return `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/, newline: "\n" })}\n`;
}
