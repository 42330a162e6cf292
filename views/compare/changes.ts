// The differences between two runs as rows of text, for the terminal and the page alike.

import { NOTHING } from "../../src/query/compare/words";
import type { Change, RunDiff } from "../../src/query/run/diff";
import type { Json } from "../../src/system/formats/json";
import { changedWords, LONG_TEXT, type Piece } from "../../src/text/changed-words";
import { formatValue, fullValue } from "../../src/text/format";

/** Two long values are each given as the pieces around their changed words. */
export type ChangeCell = string | Piece[];

export const textOf = (cell: ChangeCell): string =>
  typeof cell === "string" ? cell : cell.map(({ text }) => text).join("");

export interface ChangeSection {
  title: string;
  /** The name, the two values and, for a metric, their difference. */
  rows: ChangeCell[][];
  same: number;
}

const quoted = (value: Json): string => (typeof value === "string" ? JSON.stringify(value) : fullValue(value));

function cellsOf({ name, a, b, difference }: Change): ChangeCell[] {
  const written = (format: typeof fullValue): string[] =>
    [a, b].map((value) => (value === undefined ? NOTHING : format(value)));
  // The shortest form in which the two do look different.
  const forms = [...(difference === undefined ? [] : [formatValue]), fullValue].map(written);
  const values = forms.find(([first, second]) => first !== second) ?? written(quoted);
  const [first = "", second = ""] = values;
  const isLong = a !== undefined && b !== undefined && Math.max(first.length, second.length) > LONG_TEXT;
  return [
    name,
    ...(isLong ? changedWords(first, second) : values),
    difference === undefined ? "" : `${difference > 0 ? "+" : ""}${formatValue(difference)}`,
  ];
}

export function sectionsOf(diff: RunDiff): ChangeSection[] {
  const titles = { run: "Run", params: "Params", env: "Environment", metrics: "Metrics" } as const;
  const parts = (["run", "params", "env", "metrics"] as const).map((part) => ({
    title: titles[part],
    rows: diff[part].map(cellsOf),
    same: diff.same[part],
  }));
  const { settings } = diff.code;
  return settings.length > 0
    ? [...parts, { title: "Inputs and settings", rows: settings.map(cellsOf), same: 0 }]
    : parts;
}

export function describeSame({ rows, same }: ChangeSection): string {
  if (rows.length > 0) return `${rows.length} of ${rows.length + same} changed`;
  return same > 0 ? "the same" : "none";
}
