// What is drawn besides lines and axes, as shapes that a canvas and an SVG file can both take.
// A shape is {path, fill | stroke, dashed, opacity} or {text, x, y, fill, anchor}, in CSS pixels within the plot's area.

/** Above this many lines only the one that is pointed at has its band, and above as many marks, a label. */
const MOST_BANDS = 12;
const MOST_LABELS = 4;
const LABEL_HEIGHT = 13;
const CHARACTER_WIDTH = 6.2;

export const isDrawable = (value, log) => typeof value === "number" && (!log || value > 0);
export const hasBand = (line, lines) => line.lo && line.hi && lines.length <= MOST_BANDS;

/** The stretches of indices for which `holds`. */
export function stretches(length, holds) {
  const found = [];
  for (let at = 0; at < length; at++) {
    if (!holds(at)) continue;
    if (found.at(-1)?.at(-1) === at - 1) found.at(-1).push(at);
    else found.push([at]);
  }
  return found;
}

/** Far beyond the plot, a canvas loses precision. */
const near = (pixels) => Math.max(-1e5, Math.min(1e5, pixels)).toFixed(1);

/** The points of `values` at these indices, as "x y" in pixels. */
export function corners(plot, { x, stepped }, values, indices) {
  const log = plot.scales.y.distr === 3;
  const corner = (at, y) =>
    `${near(plot.valToPos(x[at], "x"))} ${near(plot.valToPos(isDrawable(y, log) ? y : plot.scales.y.min, "y"))}`;
  return indices.flatMap((at, n) => [
    ...(stepped && n > 0 ? [corner(at, values[at - 1])] : []),
    corner(at, values[at]),
  ]);
}

export function bandShapes(plot, { lines }, focus) {
  return lines.flatMap((line) => {
    const { x, lo, hi, key, paint } = line;
    if (!(focus === undefined ? hasBand(line, lines) : key === focus && lo && hi)) return [];
    const outlines = stretches(x.length, (at) => isDrawable(lo[at]) && isDrawable(hi[at])).map(
      (indices) =>
        `M${[...corners(plot, line, hi, indices), ...corners(plot, line, lo, indices).reverse()].join("L")}Z`,
    );
    return { path: outlines.join(""), fill: paint, opacity: lines.length > 4 && focus === undefined ? 0.1 : 0.18 };
  });
}

/** Where each line first stops being finite, or for a group, where the first of its runs does. */
export function marksOf(lines) {
  return lines.flatMap((line) => {
    const { x, y, broke, faint } = line;
    if (broke) return { line, x: broke.x, text: `${broke.value} in ${broke.runs} run${broke.runs === 1 ? "" : "s"}` };
    const at = faint ? -1 : y.findIndex((value) => typeof value === "string");
    return at < 0 ? [] : { line, x: x[at], text: y[at] };
  });
}

function markShapes(plot, { lines, title }, focus, { width, height }) {
  const marks = marksOf(lines)
    .map((mark) => ({ ...mark, left: plot.valToPos(mark.x, "x") }))
    .filter(({ left }) => left >= -1 && left <= width + 1);
  let row = 0;
  return marks.flatMap(({ line: { key, label, paint }, left, text }) => {
    if (focus === undefined ? marks.length > MOST_LABELS : key !== focus) {
      return { path: `M${left - 3.5} 0h7l-3.5 7z`, fill: paint };
    }
    const toLeft = left > width / 2;
    const room = Math.floor((toLeft ? left : width - left) / CHARACTER_WIDTH) - 1;
    const whole = label === title ? text : `${text}: ${label}`;
    const place = { x: left + (toLeft ? -4 : 4), y: LABEL_HEIGHT * ++row - 2, anchor: toLeft ? "end" : "start" };
    return [
      { path: `M${left} 0v${height}`, stroke: paint, dashed: true },
      { text: whole.length > room ? `${whole.slice(0, room - 1).replace(/…$/, "")}…` : whole, ...place, fill: paint },
    ];
  });
}

/** The marks, and a named level line at each reference value. */
export function guideShapes(plot, chart, focus) {
  const size = { width: plot.bbox.width / uPlot.pxRatio, height: plot.bbox.height / uPlot.pxRatio };
  const levels = chart.rules.flatMap(({ y, label = "" }) => {
    const top = plot.valToPos(y, "y");
    return [
      { path: `M0 ${top}h${size.width}`, stroke: chart.paints.muted, dashed: true },
      { text: label, x: size.width - 3, y: top - 4, anchor: "end", fill: chart.paints.muted },
    ];
  });
  return [...markShapes(plot, chart, focus, size), ...levels];
}

export function paintShapes({ ctx, bbox }, shapes, { surface }) {
  ctx.save();
  ctx.clip(new Path2D(`M${bbox.left - 4} ${bbox.top}h${bbox.width + 8}v${bbox.height}h${-bbox.width - 8}z`));
  ctx.setTransform(uPlot.pxRatio, 0, 0, uPlot.pxRatio, bbox.left, bbox.top);
  Object.assign(ctx, { font: "11px system-ui, sans-serif", textBaseline: "alphabetic" });
  for (const { path, text, x, y, anchor, fill, stroke = surface, dashed, opacity = 1 } of shapes) {
    const look = {
      fillStyle: fill,
      strokeStyle: stroke,
      globalAlpha: opacity,
      lineWidth: path ? 1 : 3,
      textAlign: anchor,
    };
    Object.assign(ctx, look);
    ctx.setLineDash(dashed ? [3, 3] : []);
    if (path === undefined) {
      ctx.strokeText(text, x, y);
      ctx.fillText(text, x, y);
    } else ctx[fill ? "fill" : "stroke"](new Path2D(path));
  }
  ctx.restore();
}
