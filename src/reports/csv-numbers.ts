// Numbers as spreadsheets write them: with a decimal point or comma, and perhaps with their thousands grouped.

export type DecimalMark = "point" | "comma";

const FORMS = {
  point: /^[+-]?(?:\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)?(?:\.\d*)?(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)?(?:,\d*)?(?:e[+-]?\d+)?$/i,
};

/** NaN unless `cell`, which is trimmed and not empty, is a finite number under `mark`. */
export function readNumber(cell: string, mark: DecimalMark): number {
  let value = mark === "point" ? Number(cell) : Number.NaN;
  // Number() also reads 0x10, 0b1 and 0o7, whose second character is a letter.
  if (Number.isNaN(value) || cell.charCodeAt(1) > 64) {
    const text = cell.replace("−", "-");
    if (!FORMS[mark].test(text)) return Number.NaN;
    value = Number(mark === "point" ? text.replace(/[,'’\s]/g, "") : text.replace(/[.'’\s]/g, "").replace(",", "."));
  }
  return Number.isFinite(value) ? value : Number.NaN;
}

/** The one mark under which `cell` is a number; "either" for the likes of 1,234; undefined if it tells nothing. */
export function markOf(cell: string): DecimalMark | "either" | undefined {
  if (!/[.,]/.test(cell)) return undefined;
  const [point, comma] = (["point", "comma"] as const).map((mark) => !Number.isNaN(readNumber(cell, mark)));
  if (point) return comma ? "either" : "point";
  return comma ? "comma" : undefined;
}
