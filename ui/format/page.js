// SPDX-License-Identifier: GPL-2.0-only
// Sorts tables, and links the list of findings to their cards. The page reads well without it.
"use strict";

function sortKey(cell) {
  const text = cell.textContent.trim();
  if (/^0x[0-9a-f]+$/.test(text)) {
    return BigInt(text);
  }
  if (text === "-" || text === "") {
    return -1;
  }
  return /^<?[0-9.]+(%|-[0-9]+)?$/.test(text) ? parseFloat(text.replace("<", "")) : text;
}

function compareKeys(a, b) {
  const aIsText = typeof a === "string";
  const bIsText = typeof b === "string";
  if (aIsText && bIsText) {
    return a.localeCompare(b, "en", { numeric: true });
  }
  return aIsText === bIsText ? (a > b) - (a < b) : aIsText - bIsText;
}

function sortBy(table, title) {
  const current = title.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : title.classList.contains("text");
  const body = table.tBodies[0];
  const keyed = Array.from(body.rows, (row) => [sortKey(row.cells[title.cellIndex]), row]);

  keyed.sort(([a], [b]) => (ascending ? compareKeys(a, b) : compareKeys(b, a)));
  body.append(...keyed.map(([, row]) => row));
  for (const other of title.parentNode.cells) {
    other.removeAttribute("aria-sort");
  }
  title.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const title of document.querySelectorAll(".sortable thead tr:last-child th")) {
  const button = document.createElement("button");
  button.append(...title.childNodes);
  title.append(button);
  title.addEventListener("click", () => sortBy(title.closest("table"), title));
}

for (const row of document.querySelectorAll("#findings tbody tr")) {
  const card = document.getElementById("finding-" + row.cells[0].textContent);
  if (card) {
    const link = document.createElement("a");
    link.href = "#" + card.id;
    link.append(...row.cells[3].childNodes);
    row.cells[3].append(link);
  }
  row.cells[1].classList.add("verdict", row.cells[1].textContent.toLowerCase().replace(" ", "-"));
}
