// The workspace: its view lives in the address, and rows hold still while they are being read.
import { addressQuery, changeAddress, reflect } from "../address.js";
import "./menus.js";
import { rowBoxes, selection } from "./selection.js";

const POINTER_REST_MS = 3000;
/** The fields that decide which rows and columns there are. */
const SERVED = ["where", "experiment", "state", "tag", "group", "sort", "columns", "limit", "offset"];

const workspace = document.getElementById("workspace");
const filter = document.getElementById("filter");
const table = () => document.getElementById("run-table");
let pointedAt = Number.NEGATIVE_INFINITY;
/** Counts the changes of view. Rows are held only once they are those of the latest, as a request may be dropped. */
const changes = { asked: 0, shown: 0 };

function isBeingRead() {
  const pointed = table()?.matches(":hover") && performance.now() - pointedAt < POINTER_REST_MS;
  return table() && (pointed || table().scrollTop > 0 || Number(addressQuery().get("offset")) > 0);
}

/** Shows the rows as they are now, from the top. */
function catchUp() {
  changes.asked++;
  table()?.scrollTo({ top: 0 });
  document.getElementById("runs").dispatchEvent(new Event("refresh"));
}

function showView() {
  const show = addressQuery().get("show") ?? "";
  workspace.dataset.show = show;
  for (const button of workspace.querySelectorAll("[name=show]")) button.ariaPressed = String(button.value === show);
  const name = addressQuery().get("view");
  workspace.querySelector("h1").textContent = name ?? "Runs";
  document.title = `${name ?? "Runs"} · Trialbook`;
}
reflect(showView);

document.addEventListener("addresschange", ({ detail: names }) => {
  if (names.includes("where")) filter.elements.where.value = addressQuery().get("where") ?? "";
  if (names.some((name) => SERVED.includes(name))) catchUp();
});
document.addEventListener("rowschange", catchUp);
addEventListener("popstate", () => location.reload());

workspace.addEventListener("click", (event) => {
  const { target, ctrlKey, metaKey, shiftKey } = event;
  const link = target.closest("a[data-change]");
  if (link && !(ctrlKey || metaKey || shiftKey)) {
    event.preventDefault();
    changeAddress(JSON.parse(link.dataset.change), { step: true });
  } else if (target.matches("button[type=button][name]")) {
    changeAddress({ [target.name]: target.value, ...(target.name === "group" && { selected: "", offset: 0 }) });
  } else if (target.id === "catch-up") catchUp();
});
document.addEventListener("pointermove", () => {
  pointedAt = performance.now();
});

filter.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of addressQuery()) if (name !== "where" && name !== "offset") formData.append(name, value);
});

// Whatever the workspace asks of the server, it asks about the view in the address.
workspace.addEventListener("htmx:config:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  if (request.method !== "GET") return;
  const query = addressQuery();
  if (sourceElement.id === "runs") {
    if (document.hidden) return event.preventDefault();
    query.delete("selected");
    if (isBeingRead() && changes.shown === changes.asked) {
      query.set(
        "hold",
        rowBoxes()
          .map((box) => box.value)
          .join(),
      );
      query.set("seen", sourceElement.dataset.seen);
    }
    event.detail.ctx.change = changes.asked;
  } else if (sourceElement.closest("#selection")) {
    const shown = new Set(rowBoxes().map((box) => box.value));
    const ticked = [...selection()];
    // The rows in sight go first and are counted, since a second list of keys could make the address too long.
    query.set("selected", ticked.toSorted((a, b) => shown.has(b) - shown.has(a)).join());
    query.set("shown", ticked.filter((key) => shown.has(key)).length);
  }
  request.action = `${request.action.replace(/\?.*/s, "")}?${query}`;
});
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  changes.shown = ctx.change ?? changes.shown;
});
