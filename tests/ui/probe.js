// SPDX-License-Identifier: GPL-2.0-only
// Added to a report by check_page.py: clicks on "Samples" twice, and writes down what it sees.
"use strict";

function sortedSamples() {
  const title = Array.from(document.querySelectorAll(".sortable th button"))
    .find((button) => button.textContent === "Samples");
  title.click();
  return Array.from(title.closest("table").tBodies[0].rows,
    (row) => Number(row.cells[title.parentNode.cellIndex].textContent));
}

const result = document.createElement("pre");
result.id = "probe";
result.textContent = JSON.stringify({
  once: sortedSamples(),
  twice: sortedSamples(),
  links: document.links.length,
  deadLinks: Array.from(document.links).filter((link) => !document.querySelector(link.hash)).length,
  requests: performance.getEntriesByType("resource").length,
  images: document.images.length,
  text: document.querySelector("main").textContent,
});
document.body.append(result);
