// What a snapshot does without a server: searches its list, and marks the section that shows.

document.getElementById("q").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const name of document.querySelectorAll(".catalog tbody th")) {
    const text = Array.from(name.children, (part) => part.textContent.toLowerCase()).join(" ");
    name.parentElement.hidden = !words.every((word) => text.includes(word));
  }
});

function markSection() {
  for (const link of document.querySelectorAll(".topbar nav a")) {
    link.ariaCurrent = (link.hash === "#graph") === (location.hash === "#graph") ? "page" : null;
  }
}
markSection();
addEventListener("hashchange", markSection);
