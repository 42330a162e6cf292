// A comparison's table as CSV, Markdown or LaTeX. Users' text stays text in each.

import { csvLines } from "../../system/formats/csv";
import { type Json, stringifyJson } from "../../system/formats/json";
import type { ComparedCondition, Comparison, Estimate } from "./comparison";
import { LATEX, MARKDOWN, markdownTable, markdownText, oneLine } from "./markup";
import { type PaperStyle, paperTable } from "./paper";
import { verdictLines } from "./words";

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

function markdown(comparison: Comparison, style: PaperStyle): string {
  const table = markdownTable(paperTable(comparison, style, MARKDOWN));
  const notes = comparison.notes.map((note) => `- ${markdownText(note)}\n`).join("");
  return `${table}\n${markdownText(verdictLines(comparison).join(" "))}\n${notes && `\n${notes}`}`;
}

/** pdfLaTeX knows Western letters and punctuation, and stops at others. */
const BEYOND_PDFLATEX = /[^\0-\u017f\u2013-\u2026]/;

function latex(comparison: Comparison, style: PaperStyle): string {
  const { rows, numeric } = paperTable(comparison, style, LATEX);
  return [
    `% ${oneLine(verdictLines(comparison).join(" "))}`,
    ...comparison.notes.map((note) => `% Note: ${oneLine(note)}`),
    `% Needs \\usepackage{booktabs}${BEYOND_PDFLATEX.test(rows.join()) ? ", and XeLaTeX or LuaLaTeX with a font for its characters" : ""}`,
    `\\begin{tabular}{${numeric.map((isNumber) => (isNumber ? "r" : "l")).join("")}}`,
    "\\toprule",
    ...rows.map((cells) => `${cells.join(" & ")} \\\\`).toSpliced(1, 0, "\\midrule"),
    "\\bottomrule",
    "\\end{tabular}\n",
  ].join("\n");
}

export function exportTable(comparison: Comparison, format: TableFormat, style: PaperStyle = {}): string {
  return { csv, md: markdown, latex }[format](comparison, style);
}
