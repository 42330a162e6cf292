/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The forms that change a comparison's address.

import type { JSX } from "preact";
import type { CompareView, Comparison } from "../../src/query/compare/comparison";
import { pairsOf } from "./query";

type Option = [value: string, label: string];

const GOALS: Option[] = [
  ["", "as declared"],
  ["max", "higher"],
  ["min", "lower"],
];
const SOURCES: Option[] = [
  ["", "newest"],
  ["all", "all, apart"],
  ["pooled", "all, pooled"],
];

const RULES: Option[] = [
  ["", "automatic"],
  ["fixed", "one look"],
  ["anytime", "anytime"],
];

const SPREADS: Option[] = [
  ["ci", "95% interval"],
  ["sd", "sd"],
  ["none", "nothing"],
];
const FORMATS: Option[] = [
  ["latex", "LaTeX"],
  ["md", "Markdown"],
];

const plainly = (names: string[]): Option[] => names.map((name) => [name, name]);

/** What the address holds is kept as an option, even if it is not one that is offered. */
function choice(label: string, name: string, chosen: string, options: Option[]): JSX.Element {
  const all = options.some(([value]) => value === chosen) ? options : [...options, ...plainly([chosen])];
  return (
    <label>
      {label}
      <select name={name}>
        {all.map(([value, text]) => (
          <option value={value} selected={value === chosen}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function field(label: string, name: string, value: string | undefined, placeholder: string): JSX.Element {
  const list = name === "metric" ? "metrics" : undefined;
  return (
    <label class={name}>
      {label}
      <input
        class="mono"
        name={name}
        value={value}
        placeholder={placeholder}
        list={list}
        autocomplete="off"
        spellcheck={false}
      />
    </label>
  );
}

export interface Offered {
  experiments: string[];
  metrics: string[];
}

/** `usual` is the metric that is compared when none is named. */
export function CompareForm({
  view,
  usual,
  experiments,
  metrics,
  hasInstances,
}: Offered & { view: CompareView; usual: string; hasInstances: boolean }): JSX.Element {
  const [first, ...further] = view.metric ?? [];
  return (
    <form action="compare" class="compare-form">
      {choice("Experiment", "experiment", view.experiment ?? "", [
        ["", "any that the filter matches"],
        ...plainly(experiments),
      ])}
      {field("Metric", "metric", first, usual)}
      {(first ? [...further, ""] : []).map((name) => field("Also show", "metric", name, "another metric"))}
      {choice("Goal", "goal", view.goal ?? "", GOALS)}
      {field("At the step of", "at", view.at, "max(val)")}
      {field("Filter", "where", view.where, "params.lr < 0.1")}
      {field("Baseline", "baseline", view.baseline, "parent, or git:main")}
      {choice("Source", "source", view.source ?? "", SOURCES)}
      {choice("Rule", "rule", view.rule ?? "", RULES)}
      {field("Margin", "margin", view.margin?.toString(), "none")}
      {field("Group by", "by", view.by?.join(", "), "all params")}
      {field("Seed from", "seed_from", view.seed_from, "argv.seed")}
      {(hasInstances || view.slice) && field("Slice by", "slice", view.slice, "a key of meta")}
      {(hasInstances || view.cluster) && field("Cluster by", "cluster", view.cluster, "a key of meta")}
      {view.batch && field("Batch", "batch", view.batch, "any")}
      <button type="submit">Compare</button>
      <datalist id="metrics">
        {metrics.map((name) => (
          <option value={name} />
        ))}
      </datalist>
    </form>
  );
}

/** It keeps what was typed while the comparison refreshes. */
export function PaperForm({ view, comparison }: { view: CompareView; comparison: Comparison }): JSX.Element {
  const { varying, metrics } = comparison;
  return (
    <details class="paper-table" id="paper" hx-morph-skip="">
      <summary>A table for a paper</summary>
      <form action="api/v1/compare" class="compare-form">
        {pairsOf({ ...view, x: "", y: "", offset: 0 }).map(([name, value]) => (
          <input type="hidden" name={name} value={value} />
        ))}
        {field("Columns", "columns", "", [...varying, "n", ...metrics.map(({ name }) => name), "p"].join(", "))}
        <label>
          Labels, one on each line
          <textarea class="mono" name="label" rows={2} placeholder={`${varying[0] ?? "n"}=Its heading`} />
        </label>
        {field("Decimals", "digits", "", "by the spread")}
        {choice("Mean ±", "spread", "ci", SPREADS)}
        {choice("Format", "format", "latex", FORMATS)}
        <button type="submit">Download</button>
      </form>
    </details>
  );
}

export function AxesForm({
  view,
  params,
  axes,
}: {
  view: CompareView;
  params: string[];
  axes: [string, string];
}): JSX.Element | null {
  if (params.length < 3) return null;
  return (
    <form action="compare" id="axes" hx-morph-skip="">
      {pairsOf({ ...view, x: "", y: "" }).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      {choice("Across ", "x", axes[0], plainly(params))}
      {choice("Down ", "y", axes[1], plainly(params))}
      <button type="submit">Show</button>
    </form>
  );
}
