// The workspace's menus. Each ticks what the address holds, and a tick changes the address.
import { addressQuery, changeAddress, reflect } from "../address.js";

const menus = [...document.querySelectorAll(".menu")];
/** These hold their choices as one text. The others repeat their name. */
const JOINED = ["group", "columns"];

function chosenIn(name) {
  if (!JOINED.includes(name)) return addressQuery().getAll(name);
  const usual = name === "columns" && document.getElementById("run-table")?.dataset.columns;
  // A comma inside backticks is part of a name.
  return (addressQuery().get(name) || usual || "").match(/(?:`[^`]*`|[^,])+/g) ?? [];
}

function choose(name, { value, checked }) {
  const others = chosenIn(name).filter((other) => other !== value);
  const chosen = checked ? [...others, value] : others;
  if (name === "columns") changeAddress({ columns: chosen.join() || "id" });
  else if (name === "group") changeAddress({ group: chosen.join(), offset: 0, selected: "", hide: "" });
  else changeAddress({ [name]: chosen, offset: 0 });
}

function showMenu(menu) {
  const name = menu.dataset.menu;
  const chosen = chosenIn(name);
  const summary = name === "columns" ? "" : chosen.map((key) => key.replace(/^(logged_)?params\./, "")).join(", ");
  menu.querySelector("summary b").textContent = summary;
  menu.classList.toggle("chosen", summary !== "");
  if (!menu.open) return;
  const wanted = menu.querySelector("[type=search]")?.value.trim().toLowerCase() ?? "";
  for (const box of menu.querySelectorAll("[type=checkbox]")) box.checked = chosen.includes(box.value);
  for (const row of menu.querySelectorAll(".choices div")) {
    row.hidden = !row.firstChild.textContent.toLowerCase().includes(wanted);
  }
}
reflect(() => menus.forEach(showMenu));

for (const menu of menus) {
  menu.addEventListener("toggle", () => menu.open && menu.querySelector(".choices").dispatchEvent(new Event("opened")));
  menu.addEventListener("input", ({ target }) =>
    target.type === "checkbox" ? choose(menu.dataset.menu, target) : showMenu(menu),
  );
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.firstElementChild.focus();
  });
}
document.addEventListener("click", (event) => {
  for (const menu of menus) if (!event.composedPath().includes(menu)) menu.open = false;
});

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement: form, request } = event.detail.ctx;
  if (form.id !== "save-view") return;
  const name = form.elements.name.value.trim();
  const exists = [...form.parentElement.querySelectorAll("a")].some((link) => link.textContent === name);
  if (exists && !confirm(`Replace the view "${name}"?`)) return event.preventDefault();
  request.body.set("query", addressQuery());
  request.body.set("replace", exists);
});
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "save-view" || ctx.response.status >= 400) return;
  changeAddress({ view: ctx.sourceElement.elements.name.value.trim() });
});
