// <line-chart>: a uPlot chart of the ChartSpec in its data-spec, or on a board, of the metric in its data-metric.
import { fetchSpec, requestOf, zoomTo } from "./chart/board.js";
import { drawPlot, resolved } from "./chart/plot.js";
import { followCursor, pointed } from "./chart/pointing.js";
import { marksOf } from "./chart/shapes.js";
import { svgOf } from "./chart/svg.js";

/** Beyond this many, charts that are out of sight give up their canvases. */
const MOST_DRAWN = 40;
const RETRY_MS = 2000;

const visible = new Set();
const drawn = new Set();
let dragging = false;

const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) target.fit();
});
const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target);
    if (drawn.size > MOST_DRAWN) for (const chart of drawn.difference(visible)) chart.forget();
    refreshCharts();
  },
  { rootMargin: "200px", scrollMargin: "200px" },
);

function refreshCharts() {
  for (const chart of visible) chart.refresh();
}

function tool(tag, textContent, properties) {
  return Object.assign(document.createElement(tag), { textContent, ...properties });
}

class LineChart extends HTMLElement {
  static observedAttributes = ["data-spec"];
  #plot;
  #spec;
  /** What `#spec` was made from. */
  #asked;
  #loading = false;
  #retry;
  /** A board keeps its charts' zooms in the address instead. */
  #zoom;
  #focus;

  get #title() {
    return this.previousElementSibling.textContent;
  }

  connectedCallback() {
    sight.observe(this);
    this.ondblclick = () => this.#zoomTo(undefined);
  }

  disconnectedCallback() {
    sight.unobserve(this);
    visible.delete(this);
    this.forget();
  }

  attributeChangedCallback() {
    if (visible.has(this)) this.refresh();
  }

  forget() {
    sizes.unobserve(this);
    drawn.delete(this);
    this.#plot?.destroy();
    [this.#plot, this.#spec, this.#asked] = [];
  }

  fit() {
    const width = this.clientWidth;
    if (width > 0 && width !== this.#plot?.width) this.#plot?.setSize({ width, height: this.#plot.height });
  }

  /** Dims every line but the one that is pointed at. */
  focusLine() {
    const at = this.#plot?.series.findLastIndex(({ key, show }) => show && key === pointed) ?? -1;
    const focus = at > 0 ? pointed : undefined;
    if (focus === this.#focus) return;
    this.#focus = focus;
    this.#plot.setSeries(at > 0 ? at : null, { focus: true }, false);
    this.#plot.root.dataset.focus = focus ?? "";
  }

  #zoomTo(zoom) {
    if (!this.dataset.spec) return zoomTo(this.dataset.metric, zoom);
    this.#zoom = zoom;
    this.refresh();
  }

  async refresh() {
    if (this.#loading || dragging) return;
    const { spec, metric } = this.dataset;
    const request = spec ? [spec, this.#zoom] : requestOf(this.closest("chart-board"), metric, this.clientWidth);
    const asked = JSON.stringify(request);
    if (asked === this.#asked) return;
    this.#loading = true;
    const loaded = await (spec
      ? { ...JSON.parse(spec), zoom: this.#zoom }
      : fetchSpec(request, metric).catch((error) => error));
    this.#loading = false;
    // A chart that was redrawn in the middle of a drag would lose the selection.
    if (dragging || !this.isConnected) return;
    if (loaded instanceof Error && !loaded.isRefusal) return this.#tryAgain(loaded);
    this.#asked = asked;
    if (loaded instanceof Error) this.#say(loaded.message);
    else if (!spec && loaded.series?.length === 0) this.#say(`No line has values to draw by ${loaded.xLabel}.`);
    else this.draw(loaded);
    if (visible.has(this)) this.refresh();
  }

  /** The last picture goes, since it is not of what the page now says. */
  #tryAgain(error) {
    this.#asked = undefined;
    this.#say(`${error instanceof TypeError ? "The server cannot be reached." : error.message} Trying again…`);
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => visible.has(this) && this.refresh(), RETRY_MS);
  }

  #say(text) {
    this.#plot?.destroy();
    [this.#plot, this.#spec] = [];
    this.replaceChildren(tool("p", text));
  }

  draw(spec = this.#spec) {
    if (!spec) return;
    this.#spec = spec;
    const chart = resolved({ ...spec, title: this.#title }, this);
    const { zoom } = chart;
    const zoomIn = (plot) => {
      const { left, width } = plot.select;
      if (width > 4) this.#zoomTo({ min: plot.posToVal(left, "x"), max: plot.posToVal(left + width, "x") });
    };
    const hooks = { setSelect: [zoomIn], setCursor: chart.legend ? [] : [(plot) => followCursor(plot, chart)] };
    const hidden = this.#plot?.series.filter(({ show }) => !show).map(({ label }) => label) ?? [];
    // The buttons stay, so that a live chart does not take the keyboard's focus from them.
    const tools = this.querySelector(".chart-tools") ?? tool("div", "", { className: "chart-tools" });
    this.#plot?.destroy();
    if (!tools.isConnected) this.replaceChildren(tools);
    this.#focus = undefined;
    this.#plot = drawPlot(this, chart, { focus: () => this.#focus, hooks, hidden });
    this.#equip(tools, chart);
    Object.assign(this.#plot.root.dataset, {
      points: this.#plot.data[0].filter((x) => !zoom || (x >= zoom.min && x <= zoom.max)).length,
      lines: chart.lines.filter(({ faint }) => !faint).length,
      marks: marksOf(chart.lines).length,
      scale: chart.log ? "log" : "linear",
    });
    this.#plot.root.toggleAttribute("data-zoomed", zoom !== undefined);
    drawn.add(this);
    sizes.observe(this);
    this.focusLine();
  }

  #equip(tools, chart) {
    if (!tools.hasChildNodes()) {
      const button = (text, title) => tool("button", text, { type: "button", className: "link", title });
      tools.append(
        Object.assign(button("Reset zoom", "Or double-click the chart"), { onclick: () => this.#zoomTo(undefined) }),
        button("SVG", `Download ${chart.title} as a picture`),
        tool("a", "CSV", { title: `Download every point of ${chart.title}` }),
      );
    }
    const [reset, svg, csv] = tools.children;
    reset.hidden = !chart.zoom;
    Object.assign(csv, { hidden: !chart.csv, href: chart.csv ?? "" });
    svg.onclick = () => {
      const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svgOf(this.#plot, chart))}`;
      tool("a", "", { href, download: `${chart.title}.svg` }).click();
    };
  }
}

customElements.define("line-chart", LineChart);

for (const type of ["addresschange", "htmx:after:swap"]) document.addEventListener(type, refreshCharts);
document.addEventListener("themechange", () => {
  for (const chart of drawn) chart.draw();
});
document.addEventListener("pointedline", () => {
  for (const chart of drawn) chart.focusLine();
});
addEventListener("mousedown", ({ target }) => (dragging = target.closest?.(".u-over") != null), true);
addEventListener("mouseup", () => {
  dragging = false;
  refreshCharts();
});
