// Pointing at a line or at its row marks both, and every other chart's line with the same key.
import { format, formatPlace, lastUpTo } from "./numbers.js";
import { isDrawable } from "./shapes.js";

/** In pixels. */
const REACH = 30;
const MOST_LISTED = 6;

/** The key of the line that is pointed at. */
export let pointed;
const tip = Object.assign(document.createElement("div"), { className: "chart-tip", hidden: true });
document.body.append(tip);

function lightRows() {
  for (const row of document.querySelectorAll("[data-series]"))
    row.classList.toggle("lit", row.dataset.series === pointed);
}

export function point(key) {
  if (key === pointed) return;
  pointed = key;
  lightRows();
  document.dispatchEvent(new Event("pointedline"));
}

export function hideTip() {
  tip.hidden = true;
}

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.closest(".u-over")) return;
    hideTip();
    point(target.closest("[data-series]")?.dataset.series);
  });
}
document.addEventListener("htmx:after:swap", lightRows);
document.addEventListener("scroll", hideTip, true);

/** The line's point nearest the pointer's x, and how far the line is above or below the pointer. */
function approach(plot, line, log) {
  const { left, top } = plot.cursor;
  const before = lastUpTo(line.x, plot.posToVal(left, "x"));
  const ends = [before, before + 1].filter((at) => at in line.x);
  const lefts = ends.map((at) => plot.valToPos(line.x[at], "x"));
  const nearer = Number(ends.length > 1 && lefts[1] - left < left - lefts[0]);
  if (ends.length === 0 || (ends.length === 1 && Math.abs(lefts[0] - left) > REACH / 3)) return [];
  const tops = ends.map((at) => (isDrawable(line.y[at], log) ? plot.valToPos(line.y[at], "y") : Number.NaN));
  const between = tops[0] + ((tops[1] - tops[0]) * (left - lefts[0])) / (lefts[1] - lefts[0]);
  const gap = Math.abs((Number.isFinite(between) ? between : tops[nearer]) - top);
  return { line, at: ends[nearer], gap: Number.isFinite(gap) ? gap : Number.MAX_VALUE };
}

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function tipRow({ line, at }) {
  const row = element("div", "", line.key === pointed ? "pointed" : "");
  const swatch = element("i", "");
  swatch.style.background = line.paint;
  const spread = typeof line.lo?.[at] === "number" ? `${format(line.lo[at])} to ${format(line.hi[at])}` : "";
  const detail = [line.key === pointed && spread, line.n && `n = ${line.n[at]}`].filter(Boolean).join(", ");
  const name = element("span", line.label);
  if (detail) name.append(" ", element("span", `(${detail})`, "muted"));
  row.append(swatch, element("b", format(line.y[at])), name);
  return row;
}

/** Names the lines nearest the pointer, highest first. */
export function followCursor(plot, { lines, log, xLabel }) {
  if (!(plot.cursor.left >= 0)) return;
  const near = lines
    .flatMap((line) => (line.faint ? [] : approach(plot, line, log)))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MOST_LISTED);
  const [nearest] = near;
  point(nearest?.gap <= REACH ? nearest.line.key : undefined);
  tip.hidden = !nearest;
  if (!nearest) return;
  const { x, logged = x, note = "" } = nearest.line;
  const heading = element("p", `${xLabel} ${formatPlace(logged[nearest.at])}${note}`, "muted");
  tip.replaceChildren(heading, ...near.sort((a, b) => b.line.y[b.at] - a.line.y[a.at]).map(tipRow));
  // Under the chart, or else over it, so that it hides no line.
  const area = plot.over.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const left = Math.max(4, Math.min(area.left + plot.cursor.left - width / 2, innerWidth - width - 20));
  const top = area.bottom + 24 + height < innerHeight ? area.bottom + 24 : area.top - height - 4;
  tip.style.translate = `${left}px ${Math.max(0, top)}px`;
}
