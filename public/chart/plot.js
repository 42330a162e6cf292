// Turns a chart's lines into uPlot's data and options.
import { format, formatPlace, formatTicks, lastUpTo, logTicks, withoutOutliers } from "./numbers.js";
import { bandShapes, guideShapes, hasBand, isDrawable, paintShapes } from "./shapes.js";

const HEIGHT = 200;
const PALETTE_SIZE = 8;
const FEW_POINTS = 40;
const FEW_LINES = 12;
const WHOLE_STEPS = Array.from({ length: 48 }, (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3));

/** A canvas cannot read CSS variables, so an element resolves them. */
function themeColour(element, name) {
  element.style.outlineColor = `var(--${name})`;
  return getComputedStyle(element).outlineColor;
}

/** A ChartSpec with its defaults filled in, and its colours as the theme has them now. */
export function resolved(spec, element) {
  const { series, log = false, rules = [], xLabel = "step", height = HEIGHT, legend = true } = spec;
  const paint = (name) => themeColour(element, name);
  const lines = series.map((line, at) => {
    const { label, key = label, colour = at, hue = colour % PALETTE_SIZE } = line;
    return { ...line, key, paint: paint(`series-${hue}`) };
  });
  return {
    ...{ ...spec, lines, log, xLabel, height, legend },
    rules: rules.filter(({ y }) => Number.isFinite(y) && isDrawable(y, log)),
    paints: Object.fromEntries(["muted", "line", "surface", "text"].map((name) => [name, paint(name)])),
  };
}

/** The points between two gaps, which no line reaches. Undefined in a column is another series' x, and no gap. */
function lonePoints(column) {
  const own = [];
  for (let at = 0; at < column.length; at++) if (column[at] !== undefined) own.push(at);
  return own.filter((at, n) => column[at] !== null && column[own[n - 1]] == null && column[own[n + 1]] == null);
}

export const widthOf = ({ faint, live }, lines) => (faint ? 1 : live ? 2.75 : lines.length > FEW_LINES ? 1.25 : 1.75);
export const hasDots = ({ x, dots, faint }, lines) =>
  dots === true || (x.length <= FEW_POINTS && !faint && lines.length <= FEW_LINES);

function seriesOf(line, lines) {
  const { key, label, note = "", x, y, stepped, dots, faint, paint } = line;
  const stroke = faint ? paint.replace("rgb(", "rgba(").replace(")", ", 0.25)") : paint;
  const filter = (plot, column, all) => (all ? null : lonePoints(plot.data[column]));
  return {
    ...{ key, label: label + note, stroke, width: widthOf(line, lines), class: faint ? "unlisted" : undefined },
    pxAlign: false,
    paths: dots ? () => null : stepped ? uPlot.paths.stepped({ align: 1 }) : undefined,
    points: { show: hasDots(line, lines), size: 5, fill: stroke, filter },
    // At the pointer or the nearest before it; with no pointer, the last.
    value: (plot, _shown, _column, at) =>
      format(at == null ? y.findLast((value) => value !== null) : y[lastUpTo(x, plot.data[0][at])]),
  };
}

/** An x as it was logged, before a board moved it apart from its equals. */
function loggedAt(lines, x) {
  const line = lines.find((one) => one.logged && one.x[lastUpTo(one.x, x)] === x);
  return line ? line.logged[lastUpTo(line.x, x)] : x;
}

function yRange(plot, { lines, rules, log, ignoreOutliers, zoom = {} }) {
  const { min, max } = zoom;
  const inView = (line, values) =>
    values.filter((value, at) => isDrawable(value, log) && !(line.x[at + 1] < min || line.x[at - 1] > max));
  const shown = lines.filter((line, at) => plot.series[at + 1].show && !(ignoreOutliers && line.faint));
  const all = shown.flatMap((line) =>
    (hasBand(line, lines) ? [line.y, line.lo, line.hi] : [line.y]).flatMap((values) => inView(line, values)),
  );
  const spanned = [...(ignoreOutliers ? withoutOutliers(all, log) : all), ...rules.map(({ y }) => y)];
  if (spanned.length === 0) return [1, 10];
  const [low, high] = [Math.min, Math.max].map((pick) => spanned.reduce((a, b) => pick(a, b)));
  const margin = high > low ? (high / low) ** 0.05 : 2;
  return log ? [low / margin, high * margin] : uPlot.rangeNum(low, high, 0.1, true);
}

/** `focus` gives the key of the line that is pointed at. Each axis keeps its ticks in `chart.ticks`. */
export function drawPlot(element, chart, { focus, hooks, hidden }) {
  const { lines, log, zoom, paints, legend } = chart;
  const tables = lines.map(({ x, y }) => [x, y.map((value) => (isDrawable(value, log) ? value : null))]);
  const data = tables.length > 0 ? uPlot.join(tables) : [[]];
  const series = lines.map((line) => seriesOf(line, lines));
  for (const one of series) one.show = !hidden.includes(one.label);
  const shown = (plot) => ({ ...chart, lines: lines.filter((_, at) => plot.series[at + 1].show) });
  chart.ticks = [];
  const places = [...new Set(lines.flatMap(({ x, logged = x }) => logged))];
  // Else the axis would span the hairs by which equal values were moved apart.
  const reach = Math.abs(places[0]) || 1;
  const span = zoom ?? (places.length === 1 && { min: places[0] - reach, max: places[0] + reach });
  const axis = {
    stroke: paints.muted,
    font: "11px system-ui, sans-serif",
    grid: { stroke: paints.line, width: 1 },
    ticks: { show: false },
    values(_plot, ticks, which) {
      const texts = formatTicks(ticks);
      chart.ticks[which] = ticks.map((value, at) => ({ value, text: texts[at] }));
      return texts;
    },
  };
  const options = {
    width: element.clientWidth,
    height: chart.height,
    class: legend ? undefined : "keyed",
    scales: { x: { time: false, ...span }, y: { distr: log ? 3 : 1, range: (plot) => yRange(plot, chart) } },
    axes: [
      { ...axis, size: 28, space: 56, incrs: places.every(Number.isInteger) ? WHOLE_STEPS : undefined },
      {
        ...axis,
        size: 52,
        ...(log && { splits: (_plot, _which, low, high) => logTicks(low, high), filter: (_plot, ticks) => ticks }),
      },
    ],
    series: [{ label: chart.xLabel, value: (_plot, x) => formatPlace(loggedAt(lines, x)) }, ...series],
    focus: { alpha: 0.16 },
    cursor: { drag: { setScale: false }, y: false, ...(!legend && { points: { show: false } }) },
    hooks: {
      ...hooks,
      drawAxes: [(plot) => paintShapes(plot, bandShapes(plot, shown(plot), focus()), paints)],
      draw: [(plot) => paintShapes(plot, guideShapes(plot, shown(plot), focus()), paints)],
    },
  };
  return new uPlot(options, data, element);
}
