"use strict";
const table = document.getElementById("kernels");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const filter = document.getElementById("filter");
const idOf = (row) => row.querySelector("a").hash.slice(1);

function choose(chosen) {
  for (const row of rows) {
    row.classList.toggle("chosen", row === chosen);
    document.getElementById(idOf(row)).hidden = row !== chosen;
  }
}

function chooseFromAddress() {
  choose(rows.find((row) => "#" + idOf(row) === location.hash) || rows[0]);
}

// The first click puts names in ascending order and figures in descending.
function sortBy(heading) {
  const column = heading.cellIndex;
  const numeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : !numeric;
  const compare = (a, b) =>
    numeric
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  const sorted = [...rows].sort(
    (a, b) => (ascending ? 1 : -1) * compare(a.cells[column], b.cells[column]),
  );
  table.tBodies[0].append(...sorted);
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of headings) heading.onclick = () => sortBy(heading);
for (const row of rows)
  row.onclick = (event) => {
    event.preventDefault();
    history.replaceState(null, "", "#" + idOf(row));
    choose(row);
  };
filter.hidden = false;
filter.oninput = () => {
  const wanted = filter.value.toLowerCase();
  for (const row of rows)
    row.hidden = ![...row.cells].some(
      (cell) =>
        !cell.dataset.value && (cell.title || cell.textContent).toLowerCase().includes(wanted),
    );
};
window.onhashchange = chooseFromAddress;
chooseFromAddress();
