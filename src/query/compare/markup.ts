// Tables in Markdown and LaTeX. Users' text stays text in each.

export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");

/** An underscore between letters or digits starts no emphasis, and brackets make no link unless a target follows. */
export const markdownText = (text: string): string =>
  oneLine(text).replace(/[\\`*<>|~&$]|(?<=\])[([]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");

export interface PaperTable {
  /** The heading first. */
  rows: string[][];
  /** For each column, whether it holds numbers. */
  numeric: boolean[];
}

/** Its cells are escaped already. */
export function markdownTable({ rows, numeric }: PaperTable): string {
  const rule = numeric.map((isNumber) => (isNumber ? "--:" : ":--"));
  return rows
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
}

const LATEX: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // At the start of a row, these would be read as part of the \\ before them.
  "[": "{[}",
  "*": "{*}",
  "±": "$\\pm$",
  Δ: "$\\Delta$",
  "–": "--",
  // Two hyphens would join into a dash.
  "-": "-{}",
};

export const latexText = (text: string): string =>
  oneLine(text).replace(/[\\~^<>|[*±Δ–&%$#_{}]|-(?=-)/g, (mark) => LATEX[mark] ?? `\\${mark}`);
