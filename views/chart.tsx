/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import { h, type JSX } from "preact";
import { type Charted, type ChartSeries, isCounter, METRIC_AXIS } from "../src/query/series/chart";
import { stringifyJson } from "../src/system/formats/json";

export interface ChartSpec {
  series: ChartSeries[];
  xLabel?: string;
  /** Horizontal reference lines. The y axis always reaches them. */
  rules?: { y: number; label?: string }[];
  /** False where the page has a key to the colours; the values then show only under the pointer. */
  legend?: boolean;
  /** In pixels. */
  height?: number;
}

function Figure({ title, data }: { title: string; data: Record<string, string> }): JSX.Element {
  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      {h("line-chart", { ...data, "hx-morph-skip-children": "" })}
    </figure>
  );
}

/** Drawn by public/chart.js once it scrolls into view. */
export function Chart({ title, spec }: { title: string; spec: ChartSpec }): JSX.Element {
  return <Figure title={title} data={{ "data-spec": stringifyJson(spec) }} />;
}

/** Up to this many charts, every section starts open. */
const FEW_CHARTS = 48;

/** Their values live in the address, from which public/chart/board.js fills them in. */
function Controls({ names, grouped }: { names: string[]; grouped: boolean }): JSX.Element {
  const axes = names.toSorted((a, b) => Number(isCounter(b)) - Number(isCounter(a)));
  return (
    <div class="chart-controls">
      <input type="search" name="find" placeholder="Find a metric" aria-label="Find a metric" autocomplete="off" />
      <label>
        X axis
        <select name="x">
          <option value="">step</option>
          <option value="time">time</option>
          <optgroup label="A metric">
            {axes.map((name) => (
              <option value={METRIC_AXIS + name}>{name}</option>
            ))}
          </optgroup>
        </select>
      </label>
      <label>
        Smoothing
        <select name="smooth">
          <option value="">none</option>
          {["0.6", "0.9", "0.99", "0.999"].map((weight) => (
            <option>{weight}</option>
          ))}
        </select>
      </label>
      {grouped && (
        <label>
          Band
          <select name="band">
            <option value="">± sd</option>
            <option value="ci">95% interval</option>
            <option value="range">min to max</option>
          </select>
        </label>
      )}
      <label>
        <input type="checkbox" name="log" value="1" />
        Log scale
      </label>
      <label>
        <input type="checkbox" name="outliers" value="ignore" />
        Ignore outliers
      </label>
    </div>
  );
}

/** By what comes before the first slash. Names that share that with no other are together, as Other. Counters are last. */
function Sections({ names }: { names: string[] }): JSX.Element {
  const prefixOf = (name: string): string => name.slice(0, Math.max(0, name.indexOf("/")));
  const prefixed = Map.groupBy(names, prefixOf);
  const sections = Map.groupBy(names, (name) => {
    if (isCounter(name) && name !== names[0]) return "Counters";
    return prefixed.get(prefixOf(name))?.length === 1 ? "" : prefixOf(name);
  });
  return (
    <>
      {[...sections].map(([prefix, own], at) => {
        const charts = (
          <div class="charts">
            {own.map((name) => (
              <Figure title={name} data={{ "data-metric": name }} />
            ))}
          </div>
        );
        const open = names.length <= FEW_CHARTS || (at === 0 && own.length <= FEW_CHARTS);
        if (prefix === "" && (sections.size === 1 || (at === 0 && open))) return charts;
        return (
          <details class="chart-section" open={open || sections.size === 1}>
            <summary>
              {prefix || "Other"} <span class="muted">{own.length.toLocaleString("en-US")}</span>
            </summary>
            {charts}
          </details>
        );
      })}
      <p class="muted no-match" hidden>
        No metric has that in its name.
      </p>
    </>
  );
}

export interface BoardLine {
  /** A table's row with this as its `data-series` is marked along with the line. */
  key: string;
  /** A lone line may go without, and is then named after its metric in a legend. */
  label?: string;
  /** Its place in the palette of 16. */
  colour: number;
  /** Drawn bold, to stand out among many. */
  live?: boolean;
}

interface BoardProps {
  /** The address that gives the lines of a metric. */
  src: string;
  lines: BoardLine[];
  charted: Charted;
  grouped?: boolean;
  /** The id of the charts that the page has already, which a refresh then need not send. */
  known: string | null;
}

/** A chart for each metric, each fetched as it comes into view, under the controls that they share. */
export function Board({ src, lines, charted: { names, version }, grouped = false, known }: BoardProps): JSX.Element {
  const id = `charts-${Bun.hash(JSON.stringify([grouped, names])).toString(36)}`;
  return h(
    "chart-board",
    { id: "board", "data-source": JSON.stringify({ src, lines, version }) },
    <div id={id} hx-morph-skip="">
      {id !== known && <Controls names={names} grouped={grouped} />}
      {id !== known && <Sections names={names} />}
    </div>,
  );
}

/** A line's colour in a table's row, and a button that hides the line. */
export function Swatch({ line }: { line: BoardLine }): JSX.Element {
  return (
    <button
      type="button"
      class="line-swatch"
      style={`color: var(--series-${line.colour})`}
      title="Hide or show its line"
      aria-label={`Draw ${line.label}`}
      aria-pressed="true"
    />
  );
}
