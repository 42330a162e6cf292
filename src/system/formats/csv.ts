// CSV for spreadsheets, in which users' text stays text.
import Papa from "papaparse";
import { type Json, toText } from "./json";

/** Each row with its line break. Text that a spreadsheet would take for a formula gets a leading quote mark. */
export function csvLines(rows: Json[][]): string {
  // The library's own pattern lets through a formula that has a line break in it.
  return `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/, newline: "\n" })}\n`;
}

/** One cell. Null is empty. */
export function csvCell(value: Json): string {
  if (value === null || value === "") return "";
  // Most cells need no quoting, and a call of the library for each would cost more than all the rest.
  if (typeof value === "string" ? /^\w[\w.:/-]*$/.test(value) : typeof value !== "object") return String(value);
  return csvLines([[toText(value)]]).slice(0, -1);
}
