// Offers a diff while exactly two runs are ticked in the run table, which keeps its selection in the address.

const form = document.getElementById("diff-selected");

function offer() {
  const ids = new URLSearchParams(location.search).get("selected")?.split(",").sort() ?? [];
  form.hidden = ids.length !== 2;
  [form.elements.a.value = "", form.elements.b.value = ""] = ids;
}

// On the window, so that the table's own listener has run first.
addEventListener("click", offer);
offer();
