// A notebook is saved with its outputs every few minutes, so only its code cells tell one version from another.
import { isObject, type Json, tryParseObject } from "../../system/formats/json";

export const isNotebook = (path: string): boolean => path.endsWith(".ipynb");

/** As a script, with the marks between cells that editors know. */
export function codeOfNotebook(text: string): string {
  const cells = tryParseObject(text)?.cells;
  if (!Array.isArray(cells)) return text;
  const sourceOf = (cell: Json): string =>
    isObject(cell) && cell.cell_type === "code" ? [cell.source ?? ""].flat().join("").trim() : "";
  return cells.flatMap((cell) => (sourceOf(cell) ? `# %%\n${sourceOf(cell)}\n` : [])).join("\n");
}
