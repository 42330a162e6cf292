// A comparison's table for a paper: the chosen columns under their labels, with rounded and tidy numbers.
import { suggest, TrialbookError } from "../../system/errors";
import type { Json } from "../../system/formats/json";
import { fullValue } from "../../text/format";
import type { ComparedCondition, Comparison, Estimate } from "./comparison";
import type { Markup, PaperTable } from "./markup";
import { formatP, NOTHING, ownCount, Rounding, reachOf, unitWord } from "./words";

export interface PaperStyle {
  /** Names, which may stand between commas. */
  columns?: string[];
  /** `COLUMN=TEXT` for a heading, or `COLUMN:VALUE=TEXT` for one of a param's values. */
  label?: string[];
  digits?: number;
  spread?: "ci" | "sd" | "none";
}

interface PaperColumn {
  heading: string;
  numeric: boolean;
  /** In the markup. */
  cell(row: ComparedCondition): string;
  /** Of a param: the value as it is typed. */
  typed?(row: ComparedCondition): string;
}

const SPREADS = { ci: " ± 95% CI", sd: " ± sd", none: "" };
const SMALL = 1e-3;
const LARGE = 1e6;

const exponentOf = (value: number): number => Number(value.toExponential().split("e")[1]);

/** The fewest digits, from three, that keep the values apart: a sampled param has seventeen. */
function digitsToTell(values: number[]): number {
  const distinct = [...new Set(values)];
  const isEnough = (digits: number): boolean =>
    new Set(distinct.map((value) => value.toPrecision(digits))).size === distinct.length;
  return Array.from({ length: 15 }, (_, at) => at + 3).find(isEnough) ?? 17;
}

function paramColumn({ conditions, common }: Comparison, name: string, markup: Markup): PaperColumn {
  const valueIn = ({ settings }: ComparedCondition): Json | undefined =>
    Object.hasOwn(settings, name) ? settings[name] : Object.hasOwn(common, name) ? common[name] : undefined;
  const digits = digitsToTell(conditions.map(valueIn).filter((value) => typeof value === "number"));
  const typed = (row: ComparedCondition): string => {
    const value = valueIn(row);
    return value === undefined ? NOTHING : fullValue(value);
  };
  const cell = (row: ComparedCondition): string => {
    const value = valueIn(row);
    if (typeof value !== "number" || !Number.isFinite(value)) return markup.text(typed(row));
    const isTyped = Number.isInteger(value) || Number(value.toPrecision(6)) === value;
    const shown = isTyped ? value : Number(value.toPrecision(digits));
    if (shown === 0 || Math.abs(shown) >= SMALL) return markup.number(String(shown));
    const [factor = "", exponent] = shown.toExponential().split("e");
    return markup.scaled(factor === "1" ? "" : markup.number(factor), Number(exponent));
  };
  return { heading: markup.text(name), numeric: false, cell, typed };
}

/** The mean, and the difference from the baseline. Values that are all very small or large share a power of ten. */
function metricColumns(comparison: Comparison, name: string, style: PaperStyle, markup: Markup): PaperColumn[] {
  const { conditions, winner, baseline, metric } = comparison;
  const { digits, spread = "ci" } = style;
  const of = (row: ComparedCondition): Estimate => row.metrics[name] as Estimate;
  const sizes = conditions.flatMap((row) => Math.abs(of(row).mean ?? 0) || []).sort((a, b) => a - b);
  const [least = 1, typical = 1] = [sizes[0], sizes[(sizes.length - 1) >> 1]];
  const exponent = typical < SMALL ? exponentOf(typical) : least >= LARGE ? exponentOf(least) : 0;
  const scale = (value: number | null): number | null => value && Number((value / 10 ** exponent).toPrecision(15));
  const spreads = conditions.map((row) => ({ metrics: { [name]: { sd: scale(of(row).sd) } } }));
  const rounding = new Rounding({ conditions: spreads }, name);
  const number = (value: number, own: number | null): string => {
    const scaled = scale(value) as number;
    return digits === undefined
      ? rounding.number(scaled, scale(own))
      : scaled.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
  };
  const written = (text: string, isSum: boolean): string =>
    exponent === 0 ? markup.number(text) : markup.scaled(markup.number(isSum ? `(${text})` : text), exponent);
  const mean = (row: ComparedCondition): string => {
    const { mean: value, sd, ci95 } = of(row);
    if (value === null) return markup.text(NOTHING);
    const reach = { ci: reachOf(ci95), sd, none: null }[spread];
    const text = written(number(value, sd) + (reach === null ? "" : ` ± ${number(reach, sd)}`), reach !== null);
    return name === metric && row.condition === winner ? markup.bold(text) : text + markup.text(ownCount(row, name));
  };
  const change = (row: ComparedCondition): string => {
    const gap = of(row).vs_baseline;
    if (!gap) return markup.text(row.condition === baseline ? "baseline" : NOTHING);
    const reach = reachOf(gap.ci95);
    const interval = gap.ci95 ? ` [${gap.ci95.map((end) => number(end, reach)).join(", ")}]` : "";
    return written(`${gap.difference > 0 ? "+" : ""}${number(gap.difference, reach)}${interval}`, interval !== "");
  };
  return [
    { heading: markup.text(name + SPREADS[spread]), numeric: true, cell: mean },
    { heading: markup.text(`Δ ${name}`), numeric: true, cell: change },
  ];
}

/** Every column by its name, and the names of those that are shown unless others are chosen. */
function columnsFor(comparison: Comparison, style: PaperStyle, markup: Markup): [Map<string, PaperColumn>, string[]] {
  const { varying, common, metrics, baseline, conditions, unit } = comparison;
  const plain = (heading: string, cell: PaperColumn["cell"], numeric = true): PaperColumn => ({
    heading: markup.text(heading),
    numeric,
    cell: (row) => markup.text(cell(row)),
  });
  const all = new Map<string, PaperColumn>([
    ["condition", plain("condition", ({ label }) => label, false)],
    ["n", plain(unit === "seed" ? "n" : `${unitWord(comparison)}s`, ({ n }) => String(n))],
    ["p", plain("p vs leader", ({ p }) => formatP(p))],
    ["failed", plain("failed", ({ failed }) => String(failed))],
    ["pending", plain("pending", ({ pending }) => String(pending))],
  ]);
  const add = (name: string, kind: string, column: PaperColumn): string => {
    const key = all.has(name) ? `${kind}.${name}` : name;
    all.set(key, column);
    return key;
  };
  const [first = [], ...further] = metrics.map(({ name }) => {
    const [mean, change] = metricColumns(comparison, name, style, markup) as [PaperColumn, PaperColumn];
    return [add(name, "metrics", mean), ...(baseline ? [add(`delta(${name})`, "metrics", change)] : [])];
  });
  const params = [...varying, ...Object.keys(common)].map((name) =>
    add(name, "params", paramColumn(comparison, name, markup)),
  );
  const counts = (["failed", "pending"] as const).filter((key) => conditions.some((row) => row[key] > 0));
  return [all, [...params.slice(0, varying.length), "n", ...first, "p", ...further.flat(), ...counts]];
}

/** A name or a value may hold `=` itself, so a label is matched against what the table has. */
function withLabels(all: Map<string, PaperColumn>, rows: ComparedCondition[], labels: string[], markup: Markup): void {
  const targets = [...all].flatMap(([name, column]) => [
    { name, column, value: undefined },
    ...new Set(rows.flatMap((row) => column.typed?.(row) ?? []))
      .values()
      .map((value) => ({ name: `${name}:${value}`, column, value })),
  ]);
  targets.sort((a, b) => b.name.length - a.name.length);
  for (const label of labels) {
    const target = targets.find(({ name }) => label.startsWith(`${name}=`));
    if (!target) {
      const known = suggest(label.split("=")[0] as string, targets.map(({ name }) => name).reverse());
      throw new TrialbookError(
        "usage",
        `the label "${label}" names nothing in the table`,
        `Write COLUMN=TEXT or PARAM:VALUE=TEXT. ${known}`,
      );
    }
    const [{ column, value }, text] = [target, markup.label(label.slice(target.name.length + 1))];
    const { cell } = column;
    if (value === undefined) column.heading = text;
    else column.cell = (row) => (column.typed?.(row) === value ? text : cell(row));
  }
}

export function paperTable(comparison: Comparison, style: PaperStyle, markup: Markup): PaperTable {
  const [all, usual] = columnsFor(comparison, style, markup);
  const labels = (style.label ?? []).flatMap((given) => given.split(/\r?\n/)).filter((label) => label.trim());
  withLabels(all, comparison.conditions, labels, markup);
  const names = (style.columns ?? []).flatMap((given) =>
    all.has(given) ? given : given.split(",").flatMap((name) => name.trim() || []),
  );
  const columns = (names.length > 0 ? names : usual).map((name) => {
    const column = all.get(name);
    if (column) return column;
    const hint = `${suggest(name, [...all.keys()])} A metric must be among those compared, by --metric.`;
    throw new TrialbookError("usage", `the table has no column "${name}"`, hint);
  });
  const body = comparison.conditions.map((row) => columns.map((column) => column.cell(row)));
  return { rows: [columns.map(({ heading }) => heading), ...body], numeric: columns.map(({ numeric }) => numeric) };
}
