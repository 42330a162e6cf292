// What every page does: old-style links, word of failed requests, copy buttons, and feeds that follow their end.

function followHashLink() {
  const run = /^#\/runs\/(?:[0-9a-f]{64}\/)?(\w+)/.exec(location.hash)?.[1];
  if (run) location.replace(new URL(`runs/${run}`, document.baseURI));
}
followHashLink();
addEventListener("hashchange", followHashLink);

const toast = document.getElementById("toast");
let lastGood = Date.now();

function say(text, kind) {
  Object.assign(toast, { textContent: text, hidden: false });
  toast.dataset.kind = kind;
}

function isRefresh(ctx) {
  return ctx?.sourceElement.getAttribute("hx-trigger")?.includes("every");
}

function reportFailure(ctx, cause) {
  if (!isRefresh(ctx)) return say(cause, "action");
  say(`${cause} This view is ${Math.round((Date.now() - lastGood) / 1000)} s old.`, "refresh");
}

function errorText({ text, response }) {
  try {
    const { message, hint } = JSON.parse(text).error;
    return `${message}. ${hint ?? ""}`;
  } catch {
    return `The server answered ${response.status}.`;
  }
}

toast.addEventListener("click", () => Object.assign(toast, { hidden: true }));
// Firefox fails the requests of a page that is being left.
let leftAt = 0;
addEventListener("beforeunload", () => (leftAt = Date.now()));
document.addEventListener("htmx:error", ({ detail }) => {
  if (Date.now() - leftAt > 1000) reportFailure(detail.ctx, "The server cannot be reached.");
});
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const { status, headers } = ctx.response;
  // An error that comes as HTML is a form's own answer, which the form swaps in.
  if (status >= 400 && !(status === 422 && headers.get("content-type")?.includes("html"))) {
    return reportFailure(ctx, errorText(ctx));
  }
  lastGood = Date.now();
  if (toast.dataset.kind === "refresh" || !isRefresh(ctx)) toast.hidden = true;
});

// The command is selected too, since a page served over plain HTTP off loopback has no clipboard.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  await navigator.clipboard?.writeText(target.previousElementSibling.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => Object.assign(target, { textContent: "Copy" }), 1500);
});

const MOST_ROWS = 3000;

/** Keeps the newer half, under a button that brings back the rest. */
function dropOldest(feed) {
  const rows = [...feed.querySelectorAll(".event")];
  const first = rows.at(-MOST_ROWS / 2) ?? rows[0];
  if (!first) return;
  while (first.previousElementSibling) first.previousElementSibling.remove();
  const button = Object.assign(document.createElement("button"), { className: "gap", textContent: "Earlier" });
  button.setAttribute("hx-get", `${feed.dataset.earlier}&before=${first.dataset.seq}`);
  button.setAttribute("hx-swap", "outerHTML");
  first.before(button);
  htmx.process(button);
}

/** Scrolls with new rows only while the reader is at the end, and keeps one row for each progress bar. */
function follow(feed) {
  let atEnd = true;
  feed.scrollTop = feed.scrollHeight;
  feed.addEventListener("scroll", () => {
    atEnd = feed.scrollHeight - feed.scrollTop - feed.clientHeight < 8;
  });
  // Earlier rows come in above the one that follows their button, which stays where it is on the screen.
  let anchor;
  feed.addEventListener("htmx:after:request", ({ target }) => {
    const row = target.matches(".gap") && target.nextElementSibling;
    if (row) anchor = { row, top: row.getBoundingClientRect().top };
  });
  new MutationObserver(() => {
    if (anchor) feed.scrollTop += anchor.row.getBoundingClientRect().top - anchor.top;
    anchor = undefined;
    for (const drawing of feed.querySelectorAll("[data-partial]")) {
      if (drawing.matches(`:has(~ [data-type="${CSS.escape(drawing.dataset.type)}"])`)) drawing.remove();
    }
    if (!atEnd) return;
    if (feed.childElementCount > MOST_ROWS) dropOldest(feed);
    feed.scrollTop = feed.scrollHeight;
  }).observe(feed, { childList: true, characterData: true, subtree: feed.matches(".stream") });
}
const followed = new WeakSet();
function followFeeds() {
  for (const feed of document.querySelectorAll(".feed:not(.still)")) {
    if (!followed.has(feed)) follow(feed);
    followed.add(feed);
  }
}
followFeeds();
// An agent's stream is not there until the agent speaks.
document.addEventListener("htmx:after:swap", followFeeds);

// "Saved" holds only until the form is changed or sent again.
for (const type of ["input", "submit"]) {
  document.addEventListener(
    type,
    ({ target }) => {
      const status = target.closest("form")?.querySelector("[data-saved]");
      if (status) status.textContent = "Not saved";
    },
    true,
  );
}
