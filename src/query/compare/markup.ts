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

const SYMBOLS =
  "α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho " +
  "σ sigma τ tau υ upsilon φ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi " +
  "Ω Omega ± pm ≤ leq ≥ geq ≠ neq ≈ approx ∞ infty ↑ uparrow ↓ downarrow → rightarrow";

const ESCAPES: Record<string, string> = {
  ...Object.fromEntries(Array.from(SYMBOLS.matchAll(/(\S) (\w+)/g), ([, mark, name]) => [mark, `$\\${name}$`])),
  ...Object.fromEntries(Array.from("&%$#_{}", (mark) => [mark, `\\${mark}`])),
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // At the start of a row, these would be read as part of the \\ before them.
  "[": "{[}",
  "*": "{*}",
  "–": "--",
  // Two hyphens would join into a dash.
  "-": "-{}",
};

const latexText = (text: string): string =>
  oneLine(text).replace(/[^-\p{ASCII}]|[\\~^<>|[*&%$#_{}]|-(?=-)/gu, (mark) => ESCAPES[mark] ?? mark);

/** How one language writes what a table holds. */
export interface Markup {
  text(text: string): string;
  /** Text whose parts between dollar signs are mathematics, and stay as they are. */
  label(text: string): string;
  /** Numbers, with their signs and brackets. */
  number(text: string): string;
  /** Both take what is marked up already. An empty factor is 1. */
  scaled(factor: string, exponent: number): string;
  bold(marked: string): string;
}

const aroundMaths = (text: string, escaped: (text: string) => string): string =>
  oneLine(text)
    .split(/(\$[^$\s](?:[^$]*[^$\s])?\$)/)
    .map((part, at) => (at % 2 === 0 ? escaped(part) : part))
    .join("");

const superscript = (exponent: number): string =>
  String(exponent).replace(/./g, (mark) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(mark)] ?? "⁻");

const POWER = /e\+?(-?\d+)/g;

export const MARKDOWN: Markup = {
  text: markdownText,
  label: (text) => aroundMaths(text, markdownText).replace(/(?<!\\)\|/g, "\\|"),
  number: (text) => text.replace(POWER, (_, exponent) => ` × 10${superscript(Number(exponent))}`),
  scaled: (factor, exponent) => `${factor && `${factor} × `}10${superscript(exponent)}`,
  bold: (marked) => `**${marked}**`,
};

export const LATEX: Markup = {
  text: latexText,
  label: (text) => aroundMaths(text, latexText),
  number: (text) =>
    latexText(text).replace(/e\+?(-?\d+)|-/g, (_, power) => (power ? `$\\times 10^{${power}}$` : "$-$")),
  scaled: (factor, exponent) => `${factor}$${factor && "{}\\times "}10^{${exponent}}$`,
  bold: (marked) => `\\textbf{${marked.includes("10^") ? "\\boldmath " : ""}${marked}}`,
};
