// A page's view lives in its address. Whatever changes it calls `changeAddress`, and whatever shows it listens.

export const addressQuery = () => new URLSearchParams(location.search);

/** The address with these fields set. One that is empty, or zero, is left out; a list repeats its name. */
export function changed(change) {
  const url = new URL(location.href);
  for (const [name, given] of Object.entries(change)) {
    url.searchParams.delete(name);
    for (const value of [given].flat()) if (value) url.searchParams.append(name, value);
  }
  return url;
}

/** With `step`, Back undoes it. */
export function changeAddress(change, { step = false } = {}) {
  history[step ? "pushState" : "replaceState"](history.state, "", changed(change));
  document.dispatchEvent(new CustomEvent("addresschange", { detail: Object.keys(change) }));
}

/** Runs `show` now, and whenever the address changes or the server has replaced a part of the page. */
export function reflect(show) {
  for (const type of ["addresschange", "htmx:after:swap"]) document.addEventListener(type, show);
  show();
}

// A link with data-change keeps the rest of the view, which the server may not know.
reflect(() => {
  for (const link of document.querySelectorAll("a[data-change]")) link.href = changed(JSON.parse(link.dataset.change));
});
