// A comparison's table as CSV, Markdown or LaTeX. Users' text stays text in each.

import { csvLines } from "../../system/formats/csv";
import { type Json, stringifyJson } from "../../system/formats/json";
import { columnsOf } from "./columns";
import type { ComparedCondition, Comparison, Estimate } from "./comparison";
import { settingOf, verdictLines } from "./words";

export type TableFormat = "csv" | "md" | "latex";

type Column = [heading: string, value: (row: ComparedCondition) => Json | undefined];

function estimateColumns(name: string, prefix: string, hasBaseline: boolean): Column[] {
  const column = (heading: string, value: (estimate: Estimate) => Json | undefined): Column => [
    prefix + heading,
    (row) => value(row.metrics[name] as Estimate),
  ];
  const differences = [
    column("baseline_difference", ({ vs_baseline }) => vs_baseline?.difference),
    column("baseline_ci95_low", ({ vs_baseline }) => vs_baseline?.ci95?.[0]),
    column("baseline_ci95_high", ({ vs_baseline }) => vs_baseline?.ci95?.[1]),
    column("baseline_p", ({ vs_baseline }) => vs_baseline?.p),
  ];
  return [
    ...(["n", "mean", "sd"] as const).map((key) => column(key, (estimate) => estimate[key])),
    column("ci95_low", ({ ci95 }) => ci95?.[0]),
    column("ci95_high", ({ ci95 }) => ci95?.[1]),
    ...(hasBaseline ? differences : []),
  ];
}

/** Every digit, for further work. */
function csv({ conditions, varying, metrics, baseline }: Comparison): string {
  const own: Column[] = [
    ...metrics.flatMap(({ name }, at) => estimateColumns(name, at === 0 ? "" : `${name}.`, baseline !== null)),
    ...(["p", "test", "n_pairs", "failed", "condition"] as const).map((key): Column => [key, (row) => row[key]]),
  ];
  const settings = varying.map(
    (name): Column => [
      own.some(([heading]) => heading === name) ? `params.${name}` : name,
      (row) => (Object.hasOwn(row.settings, name) ? row.settings[name] : undefined),
    ],
  );
  const columns = [...settings, ...own];
  const cell = (value: Json | undefined): Json =>
    value && typeof value === "object" ? stringifyJson(value) : (value ?? "");
  const rows = conditions.map((row) => columns.map(([, value]) => cell(value(row))));
  return csvLines([columns.map(([heading]) => heading), ...rows]);
}

const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");

/** An underscore between letters or digits starts no emphasis, and brackets make no link unless a target follows. */
const markdownText = (text: string): string =>
  oneLine(text).replace(/[\\`*<>|~&$]|(?<=\])[([]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");

interface PaperTable {
  /** The heading first. */
  rows: string[][];
  /** For each column, whether it holds numbers. */
  numeric: boolean[];
}

/** Rounded and escaped, with the winner's mean in bold. */
function paperTable(
  comparison: Comparison,
  escaped: (text: string) => string,
  bold: (text: string) => string,
): PaperTable {
  const { varying, conditions, winner } = comparison;
  const columns = columnsOf(comparison, "paper");
  const head = [...varying, ...columns.map(([heading]) => heading)];
  const body = conditions.map((row) => [
    ...varying.map((name) => escaped(settingOf(row, name))),
    ...columns.map(([, cell], at) =>
      at === 1 && row.condition === winner ? bold(escaped(cell(row))) : escaped(cell(row)),
    ),
  ]);
  return { rows: [head.map(escaped), ...body], numeric: head.map((_, at) => at >= varying.length) };
}

function markdown(comparison: Comparison): string {
  const { rows, numeric } = paperTable(comparison, markdownText, (text) => `**${text}**`);
  const rule = numeric.map((isNumber) => (isNumber ? "--:" : ":--"));
  const lines = rows.toSpliced(1, 0, rule).map((cells) => `| ${cells.join(" | ")} |\n`);
  return `${lines.join("")}\n${markdownText(verdictLines(comparison).join(" "))}\n`;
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

const latexText = (text: string): string =>
  oneLine(text).replace(/[\\~^<>|[*±Δ–&%$#_{}]|-(?=-)/g, (mark) => LATEX[mark] ?? `\\${mark}`);

function latex(comparison: Comparison): string {
  const { rows, numeric } = paperTable(comparison, latexText, (text) => `\\textbf{${text}}`);
  return [
    `% ${oneLine(verdictLines(comparison).join(" "))}`,
    "% Needs \\usepackage{booktabs}",
    `\\begin{tabular}{${numeric.map((isNumber) => (isNumber ? "r" : "l")).join("")}}`,
    "\\toprule",
    ...rows.map((cells) => `${cells.join(" & ")} \\\\`).toSpliced(1, 0, "\\midrule"),
    "\\bottomrule",
    "\\end{tabular}\n",
  ].join("\n");
}

export function exportTable(comparison: Comparison, format: TableFormat): string {
  return { csv, md: markdown, latex }[format](comparison);
}
