// <line-chart data-spec>: a uPlot chart of the ChartSpec in views/chart.tsx. It has no imports, so it can be inlined.

const HEIGHT = 200;
const PALETTE_SIZE = 8;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function format(value) {
  if (value == null) return "–";
  return value !== 0 && Math.abs(value) < 1e-3 ? Number(value.toPrecision(3)).toExponential() : compact.format(value);
}

/** A canvas cannot read CSS variables, so an element resolves them. */
function themeColour(element, name) {
  element.style.outlineColor = `var(--${name})`;
  return getComputedStyle(element).outlineColor;
}

async function load(series, width) {
  if (!series.src) return series;
  const response = await fetch(`${series.src}&points=${Math.max(100, Math.round(width * 3))}`);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return { ...series, ...body };
}

/** A dashed line, with its name, at each step whose value was NaN or infinite. */
function markNonFinite(plot, marks, colour) {
  const { ctx, bbox } = plot;
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1, textAlign: "right", textBaseline: "top" });
  ctx.setLineDash([3, 3]);
  let labelledAt = Number.NEGATIVE_INFINITY;
  for (const [x, name] of marks) {
    const left = plot.valToPos(x, "x", true);
    if (left < bbox.left - 1 || left > bbox.left + bbox.width + 1) continue;
    ctx.stroke(new Path2D(`M${left} ${bbox.top}v${bbox.height}`));
    if (Math.abs(left - labelledAt) < 60) continue;
    ctx.fillText(name, left - 3, bbox.top);
    labelledAt = left;
  }
  ctx.restore();
}

class LineChart extends HTMLElement {
  static observedAttributes = ["data-spec"];
  #plot;
  #loaded;
  #visible = false;
  #stale = true;
  #loading = false;
  #zoom;
  #repaint = () => this.#draw();
  #sizes = new ResizeObserver(() => this.#plot?.setSize({ width: this.clientWidth, height: HEIGHT }));
  #sight = new IntersectionObserver((entries) => {
    this.#visible = entries.at(-1).isIntersecting;
    this.#refresh();
  });

  connectedCallback() {
    this.#sizes.observe(this);
    this.#sight.observe(this);
    document.addEventListener("themechange", this.#repaint);
    this.#draw();
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#sight.disconnect();
    document.removeEventListener("themechange", this.#repaint);
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  attributeChangedCallback(_name, before, now) {
    this.#stale ||= before !== now;
    this.#refresh();
  }

  async #refresh() {
    if (!this.#visible || !this.#stale || this.#loading) return;
    [this.#stale, this.#loading] = [false, true];
    const spec = JSON.parse(this.dataset.spec);
    try {
      this.#loaded = { ...spec, series: await Promise.all(spec.series.map((one) => load(one, this.clientWidth))) };
      this.#draw();
    } catch (error) {
      if (!this.#plot) this.textContent = error.message;
    }
    this.#loading = false;
    this.#refresh();
  }

  #draw() {
    if (!this.#loaded) return;
    const { series, xLabel = "step" } = this.#loaded;
    const colour = (name) => themeColour(this, name);
    const marks = series.flatMap(({ x, y }) =>
      y.flatMap((value, at) => (typeof value === "string" ? [[x[at], value]] : [])),
    );
    const data = uPlot.join(
      series.map(({ x, y }) => [x, y.map((value) => (typeof value === "number" ? value : null))]),
    );
    const axis = {
      stroke: colour("muted"),
      font: "11px system-ui, sans-serif",
      grid: { stroke: colour("line"), width: 1 },
      ticks: { show: false },
      values: (_plot, ticks) => ticks.map(format),
    };
    const lines = series.map(({ label, x }, index) => {
      const stroke = colour(`series-${index % PALETTE_SIZE}`);
      const value = (plot, shown, column, at) =>
        format(at == null ? plot.data[column].findLast((y) => y != null) : shown);
      return { label, stroke, value, width: 1.75, points: { show: x.length <= 40, size: 5, fill: stroke } };
    });
    const rememberZoom = (plot) => {
      const { min, max } = plot.scales.x;
      this.#zoom = min > data[0][0] || max < data[0].at(-1) ? { min, max } : undefined;
    };
    const options = {
      width: this.clientWidth,
      height: HEIGHT,
      scales: { x: { time: false, ...this.#zoom } },
      axes: [
        { ...axis, size: 28 },
        { ...axis, size: 52 },
      ],
      series: [{ label: xLabel }, ...lines],
      hooks: { draw: [(plot) => markNonFinite(plot, marks, colour("bad"))], setScale: [rememberZoom] },
    };
    this.#plot?.destroy();
    this.replaceChildren();
    this.#plot = new uPlot(options, data, this);
    Object.assign(this.#plot.root.dataset, { points: data[0].length, marks: marks.length });
  }
}

customElements.define("line-chart", LineChart);
