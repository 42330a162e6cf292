// A field's error is about the text that was sent, so it goes once that text is changed.
document.addEventListener("input", ({ target }) => {
  if (target.getAttribute("aria-invalid") !== "true") return;
  target.removeAttribute("aria-invalid");
  Object.assign(target.nextElementSibling, { className: "", textContent: "" });
});
