"use strict";
// The table of analyses. Only a page of rows is in the document, however many words there are.
const PAGE = 200;
const BITS = 2; // The column.
const byId = (id) => document.getElementById(id);
const [search, rule, table] = ["search", "rule", "words"].map(byId);
const headings = [...table.tHead.rows[0].cells];

const words = JSON.parse(byId("rows").textContent).map(
  ([word, count, bits, morphemes, pieces, states, rules]) => ({
    morphemes,
    rules,
    cells: [
      word,
      count,
      bits ?? Infinity,
      bits === null ? "underivable" : morphemes.join("+"),
      pieces.join("+"),
      states.join(" "),
      rules.join(", "),
    ],
  }),
);
const places = words.some(({ cells }) => cells[BITS] % 1) ? 2 : 0;
let found = words;

function matcher(term) {
  if (/^\/.+\/$/.test(term)) return ({ morphemes }) => morphemes.includes(term.slice(1, -1));
  return ({ cells }) => [0, 3, 4, 5].some((column) => cells[column].includes(term));
}

function showMore() {
  const body = table.tBodies[0];
  for (const { cells } of found.slice(body.rows.length, body.rows.length + PAGE)) {
    const row = body.insertRow();
    headings.forEach((heading, column) => {
      const cell = row.insertCell();
      cell.className = heading.className;
      cell.textContent = cells[column].toLocaleString("en", { minimumFractionDigits: column === BITS ? places : 0 });
    });
  }
  const [shown, all] = [found, words].map((list) => list.length.toLocaleString("en"));
  byId("found").textContent = `${shown} of ${all} words`;
  byId("more").hidden = body.rows.length === found.length;
}

function filter() {
  const tests = search.value.normalize("NFC").split(/\s+/).filter(Boolean).map(matcher);
  if (rule?.value) tests.push(({ rules }) => rules.includes(Number(rule.value)));
  found = words.filter((word) => tests.every((test) => test(word)));
  table.tBodies[0].replaceChildren();
  showMore();
}

function lookUp(text, ruleNumber) {
  search.value = text;
  if (rule) rule.value = ruleNumber;
  filter();
  byId("analyses").scrollIntoView();
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    words.sort(({ cells: a }, { cells: b }) => sign * ((a[column] > b[column]) - (a[column] < b[column])));
    filter();
  }),
);
search.addEventListener("input", filter);
rule?.addEventListener("change", filter);
byId("more").addEventListener("click", showMore);

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".morphemes button")) lookUp(`/${target.textContent}/`, "");
  else if (target.matches("[data-rule]")) lookUp("", target.dataset.rule);
  else if (target.matches("nav a")) document.querySelector(target.hash).scrollIntoView();
  else return;
  // In a notebook's frame, following a link would load the notebook itself.
  event.preventDefault();
});

// Pointing at a state fades the arrows that do not touch it.
byId("picture")?.addEventListener("pointerover", ({ target }) => {
  const box = target.closest("[data-box]")?.dataset.box;
  for (const arrow of document.querySelectorAll(".arrow")) {
    arrow.classList.toggle("aside", box !== undefined && ![arrow.dataset.from, arrow.dataset.to].includes(box));
  }
});

// A line may break after a hyphen, which would part a value from its feature, but not after a minus.
for (const cell of document.querySelectorAll(".worked td:first-child")) {
  cell.textContent = cell.textContent.replace(/([[ ])-(?=\p{L})/gu, "$1−");
}

byId("browser").hidden = false;
filter();
