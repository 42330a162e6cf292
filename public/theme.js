// Runs before the first paint, so that a chosen theme does not flash the other one.
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";

document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.style.colorScheme || system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", next);
  document.documentElement.style.colorScheme = next === system ? "" : next;
  document.dispatchEvent(new Event("themechange"));
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  document.dispatchEvent(new Event("themechange"));
});
