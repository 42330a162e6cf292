// The run table: the selection and the columns live in the address, and rows hold still while they are being read.

const MOST_SELECTED = 200;
const POINTER_REST_MS = 3000;

const byId = (id) => document.getElementById(id);
const view = () => new URLSearchParams(location.search);
const selection = () => new Set(view().get("selected")?.split(","));
const rowBoxes = () => [...document.querySelectorAll("#run-table tbody input")];

/** A comma inside backticks is part of a name. */
function shownColumns() {
  const list = view().get("columns") || byId("run-table")?.dataset.columns;
  return list?.match(/(?:`[^`]*`|[^,])+/g) ?? [];
}

function put(query, name, value) {
  if (value) query.set(name, value);
  else query.delete(name);
}

/** Changes a part of the view without loading the page again. */
function remember(name, value) {
  const url = new URL(location.href);
  put(url.searchParams, name, value);
  history.replaceState(history.state, "", url);
  const filter = byId("filter");
  filter.elements[name]?.remove();
  if (value) filter.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  reflect();
}

/** Makes every control agree with the address. */
function reflect() {
  const selected = selection();
  const ids = [...selected].join();
  const boxes = rowBoxes();
  for (const box of boxes) box.checked = selected.has(box.value);
  const ticked = boxes.filter((box) => box.checked).length;
  const all = ticked === boxes.length;
  if (boxes.length > 0) Object.assign(byId("select-page"), { checked: all, indeterminate: ticked > 0 && !all });
  for (const link of document.querySelectorAll("a[data-view]")) {
    const url = new URL(link.href);
    put(url.searchParams, "selected", ids);
    link.href = url;
  }
  const [runs, chart, clear] = byId("selection").elements;
  runs.value = ids;
  chart.textContent = ids ? `Chart ${selected.size} selected` : "Chart selected";
  chart.disabled = !ids;
  clear.hidden = !ids;
}

let lastTicked;

/** With Shift, everything from the last tick to this one. */
function tick({ target, shiftKey }) {
  const boxes = rowBoxes();
  const here = boxes.indexOf(target);
  const anchor = shiftKey ? boxes.findIndex((box) => box.value === lastTicked) : -1;
  const ends = [here, anchor === -1 ? here : anchor];
  const selected = selection();
  for (const box of here === -1 ? boxes : boxes.slice(Math.min(...ends), Math.max(...ends) + 1)) {
    if (target.checked) selected.add(box.value);
    else selected.delete(box.value);
  }
  lastTicked = target.value;
  remember("selected", [...selected].slice(0, MOST_SELECTED).join());
}

let pointedAt = Number.NEGATIVE_INFINITY;
let catchingUp = false;

function refresh() {
  byId("runs").dispatchEvent(new Event("refresh"));
}

function isBeingRead() {
  const table = byId("run-table");
  const pointed = table?.matches(":hover") && performance.now() - pointedAt < POINTER_REST_MS;
  return table && (pointed || table.scrollTop > 0 || Number(view().get("offset")) > 0);
}

function catchUp() {
  catchingUp = true;
  byId("run-table")?.scrollTo({ top: 0 });
  refresh();
}

function showColumns(list) {
  remember("columns", list);
  refresh();
}

function chooseColumn({ value, checked }) {
  const others = shownColumns().filter((key) => key !== value);
  showColumns((checked ? [...others, value] : others).join() || "id");
}

function showColumnList() {
  const shown = new Set(shownColumns());
  const wanted = byId("column-search").value.toLowerCase();
  for (const box of byId("column-list").querySelectorAll("input")) box.checked = shown.has(box.value);
  for (const row of byId("column-list").querySelectorAll("div")) {
    row.hidden = !row.firstChild.textContent.toLowerCase().includes(wanted);
  }
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("#run-table input")) tick(event);
  else if (target.matches("#column-list input")) chooseColumn(target);
  else if (target.matches("#selection [type=reset]")) remember("selected", "");
  else if (target.id === "default-columns") showColumns("");
  else if (target.id === "catch-up") catchUp();
  if (!target.closest("#columns")) byId("columns").open = false;
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && byId("columns").removeAttribute("open"));
document.addEventListener("pointermove", () => {
  pointedAt = performance.now();
});
byId("column-search").addEventListener("input", showColumnList);

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  if (sourceElement.id !== "runs") return;
  if (document.hidden) return event.preventDefault();
  const query = view();
  query.delete("selected");
  if (isBeingRead() && !catchingUp) {
    query.set(
      "hold",
      rowBoxes()
        .map((box) => box.value)
        .join(),
    );
    query.set("seen", sourceElement.dataset.seen);
  }
  catchingUp = false;
  request.action = `runs?${query}`;
});
document.addEventListener("htmx:after:swap", () => {
  reflect();
  if (byId("columns").open) showColumnList();
});
reflect();
