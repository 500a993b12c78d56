"use strict";

// A list gets this many rows at a time, which keeps the page quick.
const pageSize = 50;

const { findings, coverage } = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const coverageView = document.getElementById("coverage");
const guardWords = {
  repaired: "repaired by the guard",
  staged: "avoided by stages",
  unrepaired: "not repaired",
  unconfirmed: "not confirmed",
};

// Indexes are ignored, so that a path matches however it is spelled.
const plain = (text) => text.toLowerCase().replace(/\[[^\]]*\]/g, "");
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// element builds a node. Strings among its children stay text.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const causes = new Map();
for (const view of document.querySelectorAll(".cause")) {
  const words = [view.dataset.id, view.querySelector(".title").textContent, view.querySelector(".mend").textContent];
  causes.set(view.dataset.id, { view, text: plain(words.join(" ")), total: 0, matching: [] });
}
for (const f of findings) {
  f.text = plain([f.type, f.path, ...(f.triggers ?? []), ...(f.also ?? [])].join(" "));
  causes.get(f.cause).total++;
}
coverage.sort((a, b) => (b.arguments - b.tried) - (a.arguments - a.tried));
for (const type of [...new Set(findings.map((f) => f.type))].sort()) {
  form.elements.type.add(new Option(type, type));
}

function searchWords() {
  return plain(form.elements.query.value).split(/\s+/).filter(Boolean);
}

// matcher returns the test that the form now puts a finding to.
function matcher() {
  const words = searchWords();
  const [harm, type, guard, baseline] = ["harm", "type", "guard", "baseline"].map((id) => form.elements[id].value);
  return (f) => (!harm || f.harm === harm) &&
    (!type || f.type === type) &&
    (!guard || f.guard === guard) &&
    (!baseline || !f.known) &&
    words.every((word) => f.text.includes(word) || causes.get(f.cause).text.includes(word));
}

function filter() {
  for (const cause of causes.values()) {
    cause.matching = [];
  }
  const matching = findings.filter(matcher());
  for (const f of matching) {
    causes.get(f.cause).matching.push(f);
  }
  let shown = 0;
  for (const cause of causes.values()) {
    cause.view.hidden = cause.matching.length === 0;
    shown += cause.view.hidden ? 0 : 1;
    showExtent(cause);
    showFindings(cause);
  }
  showCoverage();
  document.getElementById("shown").textContent =
    `${shown} of ${count(causes.size, "cause")}, with ${count(matching.length, "fault")}`;
}

function showExtent({ view, matching, total }) {
  const part = matching.length < total ? `${matching.length.toLocaleString("en")} of ` : "";
  const types = new Set(matching.map((f) => f.type)).size;
  view.querySelector(".extent").textContent = `${part}${count(total, "fault")} in ${count(types, "resource type")}`;
}

function showFindings({ view, matching }) {
  showList(view.querySelector(".findings"), view.open ? matching : [], findingRow);
}

function showCoverage() {
  const words = searchWords();
  const type = form.elements.type.value;
  const matches = (c) => (!type || c.type === type) &&
    words.every((word) => [c.type, ...(c.untried ?? [])].some((name) => name.includes(word)));
  showList(coverageView.querySelector(".body"), coverageView.open ? coverage.filter(matches) : [], coverageRow);
}

// showList fills a container with the first rows, and a button for more.
function showList(container, items, row) {
  container.replaceChildren();
  const addFrom = (start) => {
    const rows = items.slice(start, start + pageSize).map(row);
    container.append(...rows);
    const left = items.length - start - rows.length;
    if (left > 0) {
      const more = element("button", { type: "button" }, `Show more (${left.toLocaleString("en")} left)`);
      more.addEventListener("click", () => {
        more.remove();
        addFrom(start + pageSize)[0].querySelector("summary").focus();
      });
      container.append(more);
    }
    return rows;
  };
  addFrom(0);
}

function namesLine(label, names) {
  return names?.length ? [element("p", {}, `${label}: `, element("code", {}, names.join(", ")))] : [];
}

function findingRow(f) {
  const summary = element("summary", {}, element("code", {}, `${f.type}: ${f.path || "(whole resource)"}`));
  if (f.guard) {
    summary.append(" ", element("span", { className: `tag ${f.guard}` }, guardWords[f.guard]));
  }
  if (f.known) {
    summary.append(" ", element("span", { className: "tag" }, "in the baseline"));
  }
  const href = `./${f.dir.split("/").map(encodeURIComponent).join("/")}/`;
  return element("details", { className: "finding" }, summary, element("div", { className: "body" },
    element("p", {}, f.summary),
    ...namesLine("Shows when unknown", f.triggers),
    ...namesLine("Also breaks", f.also),
    ...(f.note ? [element("p", {}, `Verification: ${f.note}.`)] : []),
    element("pre", { tabIndex: 0 }, f.config),
    element("a", { href }, "Reproducer's files")));
}

function coverageRow(c) {
  const operations = c.update ? "on create and update" : "on create";
  const reach = c.create ? `${c.tried} of ${count(c.arguments, "argument")}, ${operations}` : "not covered";
  return element("details", { className: "type" },
    element("summary", {}, element("code", {}, c.type), " ", element("span", { className: "muted" }, reach)),
    element("div", { className: "body" },
      element("p", {}, `${count(c.calls, "call")} to the provider.`),
      ...(c.gaps ?? []).map((gap) => element("p", {}, `Gap: ${gap}.`)),
      ...namesLine("Never unknown in a plan", c.untried)));
}

function openLinkedCause() {
  const view = document.getElementById(location.hash.slice(1));
  if (view?.matches(".cause")) {
    view.open = true;
  }
}

for (const cause of causes.values()) {
  cause.view.addEventListener("toggle", () => showFindings(cause));
}
coverageView.addEventListener("toggle", showCoverage);
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
window.addEventListener("hashchange", openLinkedCause);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    form.elements.query.focus();
  }
});
filter();
openLinkedCause();
