// Completes the filter as it is typed. The server says what may come next.

const input = document.querySelector("#filter [name=where]");
const list = document.getElementById("completions");
let asked = 0;
let replaced = [0, 0];

const activeOption = () => list.querySelector('[aria-selected="true"]');

function activate(option) {
  activeOption()?.removeAttribute("aria-selected");
  option?.setAttribute("aria-selected", "true");
  option?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", option?.id ?? "");
}

function show(options) {
  asked++;
  const items = options.map((textContent, at) =>
    Object.assign(document.createElement("div"), { textContent, id: `completion-${at}`, role: "option" }),
  );
  list.replaceChildren(...items);
  list.hidden = items.length === 0;
  input.ariaExpanded = String(!list.hidden);
  activate(undefined);
}

async function suggest() {
  const [turn, caret] = [++asked, input.selectionStart];
  const query = new URLSearchParams({ where: input.value.slice(0, caret) });
  // A failure only means no suggestions; the table's refresh reports a server that is gone.
  const response = await fetch(`api/v1/completions?${query}`).catch(() => undefined);
  const { from, options = [] } = response?.ok ? await response.json() : {};
  if (turn !== asked) return;
  replaced = [from, caret];
  show(options);
}

function accept({ textContent }) {
  input.setRangeText(textContent.endsWith("(") ? textContent : `${textContent} `, ...replaced, "end");
  show([]);
  suggest();
}

input.addEventListener("input", () => {
  activate(undefined);
  suggest();
});
input.addEventListener("click", suggest);
input.addEventListener("blur", () => show([]));
input.addEventListener("keydown", (event) => {
  const active = activeOption();
  const isFresh = replaced[1] === input.selectionStart;
  const chosen =
    event.key === "Tab" && !event.shiftKey && replaced[0] < replaced[1] ? (active ?? list.firstChild) : active;
  if (event.key === "ArrowDown" && list.hidden) suggest();
  else if (event.key === "ArrowDown") activate(active?.nextSibling ?? list.firstChild);
  else if (event.key === "ArrowUp") activate(active?.previousSibling ?? list.lastChild);
  else if (event.key === "Escape") show([]);
  else if ((event.key === "Enter" || event.key === "Tab") && chosen && isFresh) accept(chosen);
  else return;
  event.preventDefault();
});
list.addEventListener("mousedown", (event) => {
  // Keeps the focus in the field.
  event.preventDefault();
  if (event.target.role === "option") accept(event.target);
});

// A filter that was refused gets the caret at its mistake.
const mistake = /at character (\d+)/.exec(document.querySelector("#runs > [role=alert]")?.textContent);
if (mistake) {
  const at = Number(mistake[1]) - 1;
  input.focus();
  input.setSelectionRange(at, at + /^\S*/.exec(input.value.slice(at))[0].length);
}
