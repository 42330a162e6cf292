// <line-chart data-spec>: a uPlot chart of the ChartSpec in views/chart.tsx. It has no imports, so it can be inlined.

const HEIGHT = 200;
const PALETTE_SIZE = 8;
const FEW_POINTS = 40;
const WHOLE_STEPS = Array.from({ length: 48 }, (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3));
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** What the page's <chart-controls> say: `x`, `smooth` and `log`. */
let view = {};

function format(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-3 || size >= 1e15)
    ? Number(value.toPrecision(3)).toExponential()
    : compact.format(value);
}

/** Deep in a zoom, neighbouring ticks differ only in their later digits. */
function formatTicks(_plot, ticks) {
  const short = ticks.map((tick) => (tick == null ? "" : format(tick)));
  const clash = short.some((text, at) => text !== "" && text === short[at + 1]);
  return clash ? ticks.map((tick) => String(tick ?? "")) : short;
}

/** A canvas cannot read CSS variables, so an element resolves them. */
function themeColour(element, name) {
  element.style.outlineColor = `var(--${name})`;
  return getComputedStyle(element).outlineColor;
}

const faded = (colour, alpha) => colour.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

async function fetchPoints(src, query) {
  const response = await fetch(
    `${src}&${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`,
  );
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

/** The whole series in outline, with the zoomed range in detail. */
async function fetchLine(src, query, zoom) {
  const [whole, part] = await Promise.all([
    fetchPoints(src, query),
    zoom && fetchPoints(src, { ...query, from: zoom.min, to: zoom.max }),
  ]);
  const merged = (key) => [
    ...whole[key].filter((_, at) => whole.x[at] < zoom.min),
    ...part[key],
    ...whole[key].filter((_, at) => whole.x[at] > zoom.max),
  ];
  const { x, y } = part ? { x: merged("x"), y: merged("y") } : whole;
  // Values logged in one millisecond share a time, and uPlot would keep only the last of them.
  if (query.x === "time") for (let at = 1; at < x.length; at++) x[at] = Math.max(x[at], x[at - 1] + 1e-7);
  return { x, y };
}

/** The lines that draw one series. A smoothed one has its raw values faintly behind it. */
async function linesOf(series, width, zoom) {
  if (!series.src) return [series];
  const query = { points: Math.max(100, Math.round(width * 3)), x: view.x };
  const [raw, smooth] = await Promise.all([
    fetchLine(series.src, query, zoom),
    view.smooth && fetchLine(series.src, { ...query, smooth: view.smooth }, zoom),
  ]);
  if (!smooth) return [{ ...series, ...raw }];
  return [
    { ...series, ...raw, faint: true },
    { ...series, ...smooth, note: ` (smoothed ${view.smooth})` },
  ];
}

/** Dashed lines with their names: upright where a value was NaN or infinite, and level at each reference value. */
function drawGuides(plot, marks, rules, colour) {
  const { ctx, bbox } = plot;
  const paint = (name) => Object.assign(ctx, { strokeStyle: colour(name), fillStyle: colour(name) });
  ctx.save();
  Object.assign(ctx, { lineWidth: uPlot.pxRatio, textAlign: "right", textBaseline: "top" });
  ctx.setLineDash([3, 3]);
  paint("bad");
  let labelledAt = Number.NEGATIVE_INFINITY;
  for (const [x, name] of marks) {
    const left = plot.valToPos(x, "x", true);
    if (left < bbox.left - 1 || left > bbox.left + bbox.width + 1) continue;
    ctx.stroke(new Path2D(`M${left} ${bbox.top}v${bbox.height}`));
    if (Math.abs(left - labelledAt) < 60) continue;
    ctx.fillText(name, left - 3, bbox.top);
    labelledAt = left;
  }
  paint("muted");
  ctx.textBaseline = "bottom";
  for (const { y, label = "" } of rules) {
    const top = plot.valToPos(y, "y", true);
    ctx.stroke(new Path2D(`M${bbox.left} ${top}h${bbox.width}`));
    ctx.fillText(label, bbox.left + bbox.width - 3, top - 2);
  }
  ctx.restore();
}

/** The points between two gaps, which no line reaches. Undefined in a column is another series' x, and no gap. */
function lonePoints(column) {
  const own = column.flatMap((value, at) => (value === undefined ? [] : [at]));
  return own.filter((at, n) => column[at] !== null && column[own[n - 1]] == null && column[own[n + 1]] == null);
}

/** The value at the pointer or the nearest before it; with no pointer, the last. */
function legendValue(plot, _shown, column, at) {
  const values = plot.data[column];
  return format(at == null ? values.findLast((y) => y != null) : values.findLast((y, n) => n <= at && y !== undefined));
}

/** uPlot's columns and their looks: each line, and then the two edges of its band. */
function layOut(lines, log, colour) {
  const drawable = (values) => values.map((y) => (typeof y === "number" && (!log || y > 0) ? y : null));
  const [tables, series, bands] = [[], [], []];
  for (const { label, note = "", x, y, lo, hi, stepped, dots, faint, colour: hue } of lines) {
    const solid = colour(`series-${hue % PALETTE_SIZE}`);
    const stroke = faint ? faded(solid, 0.25) : solid;
    const paths = dots ? () => null : stepped ? uPlot.paths.stepped({ align: 1 }) : undefined;
    const filter = (plot, column, all) => (all ? null : lonePoints(plot.data[column]));
    const points = { show: dots === true || (x.length <= FEW_POINTS && !faint), size: 5, fill: stroke, filter };
    const look = { key: label, label: label + note, stroke, paths, points, value: legendValue };
    tables.push([x, drawable(y)]);
    series.push({ ...look, width: faint ? 1 : 1.75, class: faint ? "unlisted" : undefined });
    if (!lo || !hi) continue;
    tables.push([x, drawable(hi)], [x, drawable(lo)]);
    const edge = {
      ...look,
      paths: dots ? undefined : paths,
      stroke: "transparent",
      points: { show: false },
      class: "unlisted",
    };
    series.push(edge, { ...edge });
    bands.push({ series: [series.length - 1, series.length], fill: faded(solid, 0.16) });
  }
  return { data: tables.length > 0 ? uPlot.join(tables) : [[]], series, bands };
}

function yScale(log, rules) {
  const levels = rules.map(({ y }) => y);
  const range = (_plot, min, max) => {
    const all = [min, max, ...levels].filter((y) => y != null);
    if (all.length === 0) return [1, 10];
    const [low, high] = [Math.min(...all), Math.max(...all)];
    return log ? uPlot.rangeLog(low, high, 10, false) : uPlot.rangeNum(low, high, 0.1, true);
  };
  return { distr: log ? 3 : 1, range };
}

class LineChart extends HTMLElement {
  static observedAttributes = ["data-spec"];
  #plot;
  #loaded;
  #visible = false;
  #stale = true;
  #loading = false;
  #dragging = false;
  #zoom;
  #listening;
  #sizes = new ResizeObserver(() => this.#plot?.setSize({ width: this.clientWidth, height: this.#plot.height }));
  #sight = new IntersectionObserver((entries) => {
    this.#visible = entries.at(-1).isIntersecting;
    this.#refresh();
  });

  connectedCallback() {
    this.#sizes.observe(this);
    this.#sight.observe(this);
    this.#listening = new AbortController();
    const on = (target, type, listener) => target.addEventListener(type, listener, { signal: this.#listening.signal });
    on(document, "themechange", () => this.#draw());
    on(document, "chartview", ({ detail: { newAxis } }) => this.#zoomTo(newAxis ? undefined : this.#zoom));
    on(document, "pointerover", ({ target }) => this.contains(target) || this.#focus(target.closest("[data-series]")));
    on(this, "dblclick", () => this.#zoomTo(undefined));
    // A live chart that was redrawn in the middle of a drag would lose the selection.
    on(this, "mousedown", () => this.#hold(true));
    on(window, "mouseup", () => this.#hold(false));
    this.#draw();
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#sight.disconnect();
    this.#listening.abort();
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  attributeChangedCallback(_name, before, now) {
    this.#stale ||= before !== now;
    this.#refresh();
  }

  #hold(dragging) {
    this.#dragging = dragging;
    this.#refresh();
  }

  #zoomTo(zoom) {
    [this.#zoom, this.#stale] = [zoom, true];
    this.#refresh();
  }

  /** Dims every line but the one that `row` names in its data-series. */
  #focus(row) {
    const at = row ? this.#plot?.series.findLastIndex(({ key }) => key === row.dataset.series) : -1;
    this.#plot?.setSeries(at > 0 ? at : null, { focus: true }, false);
  }

  async #refresh() {
    if (!this.#visible || !this.#stale || this.#loading || this.#dragging) return;
    [this.#stale, this.#loading] = [false, true];
    const spec = JSON.parse(this.dataset.spec);
    const [zoom, { x }] = [this.#zoom, view];
    try {
      const lines = spec.series.map((one, colour) => linesOf({ colour, ...one }, this.clientWidth, zoom));
      const xLabel = x === "time" && spec.series.some(({ src }) => src) ? "seconds" : spec.xLabel;
      this.#loaded = { ...spec, xLabel, zoom, lines: (await Promise.all(lines)).flat() };
      if (this.#dragging) this.#stale = true;
      else this.#draw();
    } catch (error) {
      if (!this.#plot) this.textContent = error.message;
    }
    this.#loading = false;
    this.#refresh();
  }

  #draw() {
    if (!this.#loaded) return;
    const { lines, zoom, xLabel = "step", height = HEIGHT, legend = true } = this.#loaded;
    const log = Boolean(this.#loaded.log || view.log);
    const rules = (this.#loaded.rules ?? []).filter(({ y }) => Number.isFinite(y) && (!log || y > 0));
    const colour = (name) => themeColour(this, name);
    const marks = lines.flatMap(({ x, y, faint }) =>
      y.flatMap((value, at) => (typeof value === "string" && !faint ? [[x[at], value]] : [])),
    );
    const { data, series, bands } = layOut(lines, log, colour);
    const axis = {
      stroke: colour("muted"),
      font: "11px system-ui, sans-serif",
      grid: { stroke: colour("line"), width: 1 },
      ticks: { show: false },
      values: formatTicks,
    };
    const zoomIn = (plot) => {
      const { left, width } = plot.select;
      if (width > 4) this.#zoomTo({ min: plot.posToVal(left, "x"), max: plot.posToVal(left + width, "x") });
    };
    const lightRow = (plot, at) => {
      for (const row of document.querySelectorAll("[data-series]")) {
        row.classList.toggle("lit", row.dataset.series === plot.series[at]?.key);
      }
    };
    const options = {
      width: this.clientWidth,
      height,
      class: legend ? undefined : "keyed",
      scales: { x: { time: false, ...zoom }, y: yScale(log, rules) },
      axes: [
        { ...axis, size: 28, space: 70, incrs: data[0].every(Number.isInteger) ? WHOLE_STEPS : undefined },
        { ...axis, size: 56 },
      ],
      series: [{ label: xLabel }, ...series],
      bands,
      focus: { alpha: 0.25 },
      cursor: { drag: { setScale: false }, focus: { prox: legend ? -1 : 24 } },
      hooks: { draw: [(plot) => drawGuides(plot, marks, rules, colour)], setSelect: [zoomIn], setSeries: [lightRow] },
    };
    const hidden = this.#plot?.series.filter(({ show }) => !show).map(({ label }) => label) ?? [];
    for (const line of series) line.show = !hidden.includes(line.label);
    this.#plot?.destroy();
    this.replaceChildren();
    this.#plot = new uPlot(options, data, this);
    const shown = data[0].filter((x) => !zoom || (x >= zoom.min && x <= zoom.max));
    Object.assign(this.#plot.root.dataset, {
      points: shown.length,
      marks: marks.length,
      scale: log ? "log" : "linear",
    });
    this.#plot.root.toggleAttribute("data-zoomed", zoom !== undefined);
  }
}

/** Holds the form of ChartControls, whose fields live in the address too. */
class ChartControls extends HTMLElement {
  connectedCallback() {
    const { searchParams } = new URL(location.href);
    for (const field of this.querySelectorAll("[name]")) {
      const given = searchParams.get(field.name) ?? "";
      if (field.type === "checkbox") field.checked = given === field.value;
      else
        field.selectedIndex = Math.max(
          0,
          [...field.options].findIndex(({ value }) => value === given),
        );
    }
    this.onchange = () => this.#apply();
    this.#apply();
  }

  #apply() {
    const before = view;
    view = Object.fromEntries([...new FormData(this.querySelector("form"))].filter(([, value]) => value));
    const url = new URL(location.href);
    for (const { name } of this.querySelectorAll("[name]")) {
      if (view[name]) url.searchParams.set(name, view[name]);
      else url.searchParams.delete(name);
    }
    history.replaceState(history.state, "", url);
    document.dispatchEvent(new CustomEvent("chartview", { detail: { newAxis: before.x !== view.x } }));
  }
}

customElements.define("chart-controls", ChartControls);
customElements.define("line-chart", LineChart);
