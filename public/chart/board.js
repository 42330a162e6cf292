// <chart-board data-source>: the Board of views/chart.tsx. Its controls live in the address, and its charts fetch their lines.
import { addressQuery, changeAddress, reflect } from "../address.js";

/** The points of all a chart's lines together, beyond which each is thinned further. */
const MOST_POINTS = 15_000;
/** Up to this many, a smoothed line has its raw values faintly behind it. */
const FEW_SMOOTHED = 8;
const ASKED = ["x", "smooth", "band"];

const hiddenKeys = () => addressQuery().get("hide")?.split(",") ?? [];

/** Each chart's zoom is in the address as MIN~MAX~METRIC. */
const zoomOf = (text) => {
  const [min, max, ...name] = text.split("~");
  return { metric: name.join("~"), min: Number(min), max: Number(max) };
};

export function zoomTo(metric, range) {
  const others = addressQuery()
    .getAll("zoom")
    .filter((text) => zoomOf(text).metric !== metric);
  const ends = range && [range.min, range.max].map((end) => Number(end.toPrecision(10)));
  changeAddress({ zoom: range ? [...others, `${ends.join("~")}~${metric}`] : others });
}

/** All that decides how one of the board's charts looks. It is fetched again when this changes. */
export function requestOf(board, metric, width) {
  const { src, lines: all, version } = JSON.parse(board.dataset.source);
  const query = addressQuery();
  const lines = all.filter(({ key }) => !hiddenKeys().includes(key));
  const { min, max } =
    query
      .getAll("zoom")
      .map(zoomOf)
      .find((zoom) => zoom.metric === metric) ?? {};
  const zoom = min < max ? { min, max } : undefined;
  const asked = [["name", metric], ...ASKED.filter((name) => query.get(name)).map((name) => [name, query.get(name)])];
  const whole = `${src}&${new URLSearchParams(asked)}`;
  const points = Math.max(100, Math.round(Math.min(Math.ceil(width / 200) * 600, MOST_POINTS / all.length)));
  const detail = { points, raw: lines.length <= FEW_SMOOTHED, ...(zoom && { from: min, to: max }) };
  const x = query.get("x") || "step";
  return {
    ...{ url: `${whole}&${new URLSearchParams(detail)}`, csv: `${whole}&format=csv`, version, zoom },
    ...{ lines: lines.toSorted((a, b) => (a.key < b.key ? -1 : 1)), legend: all[0].label === undefined },
    height: width > 560 ? 260 : 220,
    xLabel: x === "time" ? "seconds" : x.replace(/^metrics\./, ""),
    note: query.get("smooth") ? ` (smoothed ${query.get("smooth")})` : "",
    log: Boolean(query.get("log")),
    ignoreOutliers: Boolean(query.get("outliers")),
  };
}

/** Values may share a time or an epoch, and uPlot would keep only the last of them. They are moved a hair apart from `logged`. */
function spaced({ x: logged, ...rest }) {
  const x = [...logged];
  const least = (Math.max(Math.abs(x[0]), Math.abs(x.at(-1))) || 1) * 1e-12;
  for (let at = 1; at < x.length; at++) if (x[at] <= x[at - 1]) x[at] = x[at - 1] + least;
  return { x, logged, ...rest };
}

/** After a refusal, asking again would not help. A proxy's answer may not be JSON. */
async function failureOf(response) {
  const { error } = await response.json().catch(() => ({}));
  const text = error ? `${error.message}. ${error.hint ?? ""}` : `The server answered ${response.status}.`;
  return Object.assign(new Error(text), { isRefusal: response.status === 400 });
}

export async function fetchSpec({ url, lines, note, ...look }, metric) {
  // With this header, an error comes as JSON and not as a page.
  const response = await fetch(url, { headers: { "hx-request": "true" } });
  if (!response.ok) throw await failureOf(response);
  const body = await response.json();
  const found = new Map(body.map((line) => [line.key, line]));
  const series = lines.flatMap(({ key, label = metric, colour: hue, live }) => {
    if (!found.has(key)) return [];
    const { raw, ...line } = found.get(key);
    return [
      ...(raw ? [{ ...spaced(raw), key, label, hue, faint: true }] : []),
      { ...spaced(line), label, hue, note, live },
    ];
  });
  return { ...look, series };
}

/** Shows the charts whose names have every word, and opens their sections. */
function find(board, text) {
  const charts = board.firstElementChild;
  if ((charts.dataset.found ?? "") === text) return;
  charts.dataset.found = text;
  const words = text.toLowerCase().split(/\s+/);
  for (const chart of board.querySelectorAll("line-chart")) {
    chart.parentElement.hidden = !words.every((word) => chart.dataset.metric.toLowerCase().includes(word));
  }
  for (const section of board.querySelectorAll(".chart-section")) {
    const count = section.querySelectorAll(".chart:not([hidden])").length;
    section.dataset.usual ??= section.open;
    Object.assign(section, { hidden: count === 0, open: text !== "" || section.dataset.usual === "true" });
    section.querySelector("summary span").textContent = count.toLocaleString("en-US");
  }
  board.querySelector(".no-match").hidden = board.querySelector(".chart:not([hidden])") !== null;
}

reflect(() => {
  const query = addressQuery();
  for (const swatch of document.querySelectorAll(".line-swatch")) {
    swatch.ariaPressed = String(!hiddenKeys().includes(swatch.closest("[data-series]").dataset.series));
  }
  for (const field of document.querySelectorAll(".chart-controls [name]")) {
    const given = query.get(field.name) ?? "";
    if (field.type === "checkbox") field.checked = given !== "";
    else if (field.value !== given) {
      if (field.options && ![...field.options].some(({ value }) => value === given)) field.add(new Option(given));
      field.value = given;
    }
    if (field.name === "find") find(field.closest("chart-board"), given.trim());
  }
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".chart-controls [name]")) return;
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  changeAddress({ [target.name]: value, ...(target.name === "x" && { zoom: [] }) });
});
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".line-swatch")) return;
  const toggled = new Set(hiddenKeys()).symmetricDifference(new Set([target.closest("[data-series]").dataset.series]));
  changeAddress({ hide: [...toggled].join() });
});
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  const charts = document.querySelector("chart-board > div");
  if (charts) ctx.request.headers["known-charts"] = charts.id;
});
