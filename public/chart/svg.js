// A chart as an SVG file, with its title and a key, for a paper or a slide.
import { hasDots, widthOf } from "./plot.js";
import { bandShapes, corners, guideShapes, isDrawable, stretches } from "./shapes.js";

const TITLE_HEIGHT = 26;
const KEY_ROW = 16;

function node(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function shapeNode({ path, text, x, y, anchor, fill = "none", stroke, dashed, opacity, width }) {
  if (path === undefined) return node("text", { x, y, fill, "text-anchor": anchor }, text);
  const outline = { stroke, "stroke-width": width, "stroke-dasharray": dashed ? 3 : undefined };
  return node("path", { d: path, fill, opacity, ...outline });
}

function lineShapes(plot, { lines, log }) {
  return lines.flatMap((line) => {
    const parts = stretches(line.x.length, (at) => isDrawable(line.y[at], log));
    const dots = parts.flatMap((indices) => (hasDots(line, lines) || indices.length === 1 ? indices : []));
    const path = line.dots ? "" : parts.map((indices) => `M${corners(plot, line, line.y, indices).join("L")}`).join("");
    const look = { stroke: line.paint, opacity: line.faint ? 0.25 : undefined };
    return [
      { ...look, path, width: widthOf(line, lines) },
      { ...look, path: dots.map((at) => `M${corners(plot, line, line.y, [at])}h0`).join(""), width: 5 },
    ].filter((shape) => shape.path !== "");
  });
}

function axisShapes(plot, { ticks: [across = [], up = []], paints, xLabel }, width, height) {
  const [stroke, fill] = [paints.line, paints.muted];
  return [
    ...across.flatMap(({ value, text }) => {
      const x = plot.valToPos(value, "x");
      return [
        { path: `M${x} 0v${height}`, stroke },
        { text, x, y: height + 16, anchor: "middle", fill },
      ];
    }),
    ...up.flatMap(({ value, text }) => {
      const y = plot.valToPos(value, "y");
      return text
        ? [
            { path: `M0 ${y}h${width}`, stroke },
            { text, x: -6, y: y + 4, anchor: "end", fill },
          ]
        : [];
    }),
    { text: xLabel, x: width / 2, y: height + 32, anchor: "middle", fill },
  ];
}

export function svgOf(plot, whole) {
  const chart = { ...whole, lines: whole.lines.filter((_, at) => plot.series[at + 1].show) };
  const [left, top, width, height] = ["left", "top", "width", "height"].map((side) => plot.bbox[side] / uPlot.pxRatio);
  const named = chart.lines.filter(({ faint }) => !faint);
  const key = named.flatMap(({ label, note = "", paint }, at) => {
    const y = height + 52 + at * KEY_ROW;
    return [
      { path: `M${8 - left} ${y - 4}h14`, stroke: paint, width: 3 },
      { text: label + note, x: 30 - left, y, fill: chart.paints.text },
    ];
  });
  const longest = Math.max(chart.title.length * 1.3, ...named.map(({ label, note = "" }) => (label + note).length));
  const size = {
    width: Math.ceil(Math.max(plot.width, 40 + longest * 6.5)),
    height: Math.ceil(TITLE_HEIGHT + top + height + 48 + named.length * KEY_ROW),
  };
  const marks = [...bandShapes(plot, chart), ...lineShapes(plot, chart), ...guideShapes(plot, chart)];
  const svg = node(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": "sans-serif", "font-size": 11 },
    node("rect", { ...size, fill: chart.paints.surface }),
    node("text", { x: 8, y: 20, fill: chart.paints.text, "font-size": 14, "font-weight": 600 }, chart.title),
    node("clipPath", { id: "area" }, node("rect", { x: -3, width: width + 6, height })),
    node(
      "g",
      { transform: `translate(${left} ${top + TITLE_HEIGHT})`, "stroke-linecap": "round", "stroke-linejoin": "round" },
      ...[...axisShapes(plot, chart, width, height), ...key].map(shapeNode),
      node("g", { "clip-path": "url(#area)" }, ...marks.map(shapeNode)),
    ),
  );
  // A name may hold characters that XML cannot, and one of them makes the whole file unreadable.
  return new XMLSerializer()
    .serializeToString(svg)
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
}
