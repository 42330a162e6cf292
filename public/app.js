// What every page does: old-style links, word of failed requests, and feeds that follow their end.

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
document.addEventListener("htmx:error", ({ detail }) => reportFailure(detail.ctx, "The server cannot be reached."));
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const { status, headers } = ctx.response;
  // An error that comes as HTML is a form's own answer, which the form swaps in.
  if (status >= 400 && !(status === 422 && headers.get("content-type")?.includes("html"))) {
    return reportFailure(ctx, errorText(ctx));
  }
  lastGood = Date.now();
  if (toast.dataset.kind === "refresh" || !isRefresh(ctx)) toast.hidden = true;
});

const MOST_ROWS = 3000;

/** Scrolls with new rows only while the reader is at the end, and keeps one row for each progress bar. */
function follow(feed) {
  let atEnd = true;
  feed.scrollTop = feed.scrollHeight;
  feed.addEventListener("scroll", () => {
    atEnd = feed.scrollHeight - feed.scrollTop - feed.clientHeight < 8;
  });
  new MutationObserver(() => {
    for (const drawing of feed.querySelectorAll("[data-partial]")) {
      if (drawing.matches(`:has(~ [data-type="${CSS.escape(drawing.dataset.type)}"])`)) drawing.remove();
    }
    if (!atEnd) return;
    while (feed.childElementCount > MOST_ROWS) feed.firstElementChild.remove();
    feed.scrollTop = feed.scrollHeight;
  }).observe(feed, { childList: true });
}
document.querySelectorAll(".feed").forEach(follow);
