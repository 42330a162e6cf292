// The ticked rows, which live in the address, and what can be done to them.
import { addressQuery, changeAddress, reflect } from "../address.js";

const MOST_SELECTED = 200;

const bar = document.getElementById("selection");
const question = document.getElementById("question");
export const selection = () => new Set(addressQuery().get("selected")?.split(","));
const isGrouped = () => Boolean(addressQuery().get("group"));
export const rowBoxes = () => [...document.querySelectorAll("#run-table tbody input")];

reflect(() => {
  const selected = selection();
  const boxes = rowBoxes();
  for (const box of boxes) box.checked = selected.has(box.value);
  const ticked = boxes.filter((box) => box.checked).length;
  const all = ticked === boxes.length;
  Object.assign(document.getElementById("select-page") ?? {}, { checked: all, indeterminate: ticked > 0 && !all });
  bar.hidden = selected.size === 0;
  bar.querySelector("[data-open=chart]").textContent = `Chart ${selected.size} selected`;
  bar.querySelector("[role=status]").textContent =
    selected.size < MOST_SELECTED ? "" : `No more than ${MOST_SELECTED} can be ticked.`;
  bar.querySelector("[data-open=diff]").hidden = selected.size !== 2 || isGrouped();
});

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
  changeAddress({ selected: [...selected].slice(0, MOST_SELECTED).join() });
}

function addressFor(page) {
  const [a, b] = [...selection()].sort();
  if (page === "diff") return `diff?${new URLSearchParams({ a, b })}`;
  if (page === "chart" && !isGrouped()) return `charts?${new URLSearchParams({ runs: [...selection()] })}`;
  return `runs/selection/${page}?${addressQuery()}`;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("#run-table input")) tick(event);
  else if (target.matches("[data-open]")) location.assign(new URL(addressFor(target.dataset.open), document.baseURI));
  else if (target.matches("[data-close]")) question.close();
});

// The server answers a question with nothing once it has been carried out.
let asked = "";
question.addEventListener("submit", ({ target }) => {
  asked = target.getAttribute("hx-post");
});
new MutationObserver(() => {
  if (question.hasChildNodes() && !question.open) return question.showModal();
  if (!question.hasChildNodes()) question.close();
  if (asked.endsWith("remove")) changeAddress({ selected: "" });
  document.dispatchEvent(new Event("rowschange"));
}).observe(question, { childList: true });
