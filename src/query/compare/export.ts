// A comparison's table as CSV, Markdown or LaTeX. Users' text stays text in each.

import { csvLines } from "../../system/formats/csv";
import { type Json, stringifyJson } from "../../system/formats/json";
import { columnsOf } from "./columns";
import type { ComparedCondition, Comparison, Estimate } from "./comparison";
import { latexText, markdownTable, markdownText, oneLine, type PaperTable } from "./markup";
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
  const table = markdownTable(paperTable(comparison, markdownText, (text) => `**${text}**`));
  return `${table}\n${markdownText(verdictLines(comparison).join(" "))}\n`;
}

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
