// A field's error is about the text that was sent, so it goes once that text is changed.
document.addEventListener("input", ({ target }) => {
  if (target.getAttribute("aria-invalid") !== "true") return;
  target.removeAttribute("aria-invalid");
  Object.assign(target.nextElementSibling, { className: "", textContent: "" });
});

const LONGEST_QUERY = 6000;

// A launch is kept in its address, so Back and a reload bring back all that was typed. One too long for that starts afresh.
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.hasAttribute("data-addressed")) return;
  const typed = new URLSearchParams(new FormData(form));
  const kept = String(typed).length > LONGEST_QUERY ? { experiment: typed.get("experiment") } : typed;
  history.replaceState(history.state, "", `${location.pathname}?${new URLSearchParams(kept)}`);
});
