"use strict";
// The address's fragment is the whole state: filters, search text and the open cell.
// Text from the results only ever reaches the page through textContent.
document.documentElement.classList.add("js");
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const dialog = byId("evidence");
const FILTERS = ["repro", "family", "python", "outcome"];
const MOST_PASTED = 20000;
const readState = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function make(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function cell(id) {
  if (!Object.hasOwn(data.cells, id)) return null;
  return Object.fromEntries(data.fields.map((name, n) => [name, data.texts[data.cells[id][n]]]));
}

function setState(changes, replace = false) {
  const state = readState();
  for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
  state.delete("bug");
  state.delete("bisection");
  history[replace ? "replaceState" : "pushState"](null, "", `#${state}`);
  render();
}

function addCopyButton(source) {
  const button = make("button", "Copy", { type: "button" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(source);
    const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  source.after(button);
}

// The grid

const tables = [...document.querySelectorAll("table.cells")].map((table) => ({
  table,
  box: table.parentElement,
  repro: table.closest(".repro"),
  rows: [...table.tBodies[0].rows].map((row) => ({ row, links: [...row.cells].map((td) => td.firstElementChild) })),
  pythons: [...table.tHead.rows[0].cells].map((th) => th.textContent),
}));
const columnStyle = document.head.appendChild(make("style", ""));
let appliedFilters = null;

function filterTable({ rows, pythons }, want) {
  let shown = 0;
  for (const { row, links } of rows) {
    let any = false;
    links.forEach((link, column) => {
      if (!link) return;
      const on = (!want.python || pythons[column] === want.python) && (!want.outcome || link.classList[0] === want.outcome);
      link.classList.toggle("off", !on);
      link.tabIndex = on && !shown ? 0 : -1; // one tab stop a table; the arrow keys do the rest
      shown += on;
      any ||= on;
    });
    row.hidden = row.className === "gap" ? Boolean(want.outcome) : !any;
  }
  return shown;
}

function applyFilters(state) {
  const want = Object.fromEntries(FILTERS.map((name) => [name, state.get(name) ?? ""]));
  if (JSON.stringify(want) === appliedFilters) return;
  appliedFilters = JSON.stringify(want);
  for (const name of FILTERS) byId(`filter-${name}`).value = want[name];
  let total = 0;
  const visible = new Set();
  for (const entry of tables) {
    const chosen = (!want.repro || entry.repro.dataset.repro === want.repro) && (!want.family || entry.box.dataset.family === want.family);
    const shown = chosen ? filterTable(entry, want) : 0;
    entry.box.hidden = !shown;
    if (shown) visible.add(entry.repro);
    total += shown;
  }
  for (const { repro } of tables) repro.hidden = !visible.has(repro);
  const column = tables[0].pythons.indexOf(want.python) + 1;
  columnStyle.textContent = column > 1 ? `.cells tr > :not(:first-child, :nth-child(${column})) { display: none }` : "";
  byId("shown").textContent = total ? `${total.toLocaleString("en")} ${total === 1 ? "cell" : "cells"}` : "No cell matches.";
}

function moveInGrid(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest(".cells td");
  if (!step || !from || event.altKey || event.metaKey) return;
  event.preventDefault();
  const usable = (link) => link && !link.classList.contains("off");
  const rows = from.closest("table").rows;
  let [y, x] = [from.parentElement.rowIndex + step[0], from.cellIndex + step[1]];
  for (; rows[y] && x > 0 && x < rows[0].cells.length; y += step[0], x += step[1]) {
    const inLine = rows[y].cells[x]?.firstElementChild;
    const link = usable(inLine) ? inLine : step[0] && [...rows[y].querySelectorAll("a")].find(usable);
    if (link) {
      event.target.tabIndex = -1;
      link.tabIndex = 0;
      return link.focus();
    }
  }
}

// One cell's evidence

function showEvidence(id) {
  if (!id) return dialog.close();
  const found = cell(id);
  const body = byId("evidence-body");
  byId("evidence-title").textContent = found ? `${found.repro} on ${found.build}, Python ${found.python}` : "No such cell";
  body.replaceChildren(...(found ? describe(found) : [make("p", "This link names a cell that is not in these results.")]));
  body.querySelectorAll(".copy").forEach(addCopyButton);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function describe(found) {
  const facts = make("dl", "");
  const outcome = make("dd", "");
  outcome.append(make("span", found.label, { className: `chip ${found.outcome}` }), ` ${found.stale}`);
  facts.append(make("dt", "Outcome"), outcome);
  const lines = {
    Workaround: found.workaround, Phase: found.phase, Signature: found.signature, Reason: found.reason,
    "Last pass": found.lastPass, Runs: found.runs, Took: found.seconds,
    Measured: `${found.day} ${found.time} UTC on ${found.platform}`, Commit: found.commit,
    Dependencies: found.resolved, Stack: found.stackSource,
  };
  for (const [name, text] of Object.entries(lines)) if (text) facts.append(make("dt", name), make("dd", text));
  const parts = [facts, make("h3", "Run it again"), make("pre", `${found.command} ${found.where}`, { className: "copy" })];
  const blocks = {
    "End of stderr": found.stderr, "End of stdout": found.stdout, "IR before the last pass": found.ir,
    "Native stack": found.stack, "Installed with the build": found.installed,
  };
  for (const [name, text] of Object.entries(blocks)) if (text) parts.push(make("h3", name), make("pre", text));
  return parts;
}

// Search

const SYNONYMS = {
  hang: "hangs hanging hung stuck freezes deadlock timeout never exits",
  segfault: "segmentation fault core dumped sigsegv crash crashes",
  fatal: "abort aborted core dumped crash crashes",
};
const FILLER = new Set("a an and at by in is it my of on the to when with".split(" "));
const words = (text) => (text.toLowerCase().replace(/0x[0-9a-f]+|<path>|\S*\/\S+/g, " ").match(/[a-z_][a-z0-9_]*/g) ?? []).filter((word) => !FILLER.has(word));
const share = (some, all) => (some.length ? some.filter((word) => all.has(word)).length / some.length : 0);
let failures = null;

function indexFailures() {
  const cards = new Map();
  for (const card of document.querySelectorAll("#bugs .card")) for (const name of JSON.parse(card.dataset.repros)) cards.set(name, card);
  const groups = new Map();
  for (const id in data.cells) {
    const found = cell(id);
    const key = `${found.repro} ${found.outcome} ${found.signature}`;
    if (!found.phase || groups.has(key)) continue;
    const card = found.other ? null : cards.get(found.repro);
    const title = card ? card.querySelector("h3").textContent : `${found.repro}: not the bug that it is about`;
    const about = [title, found.repro, found.outcome, found.phase, found.signature, found.lastPass, SYNONYMS[found.outcome]].join(" ");
    const evidence = new Set(words(`${about} ${found.stderr} ${found.stdout} ${found.stack}`));
    groups.set(key, { id, found, card, title, signature: words(found.signature), about: new Set(words(about)), evidence });
  }
  return [...groups.values()];
}

function search(text) {
  const query = words(text);
  const asked = new Set(query);
  const best = new Map();
  for (const group of query.length ? (failures ??= indexFailures()) : []) {
    // Either the pasted text holds the signature, or what was typed is in the evidence.
    const holds = group.signature.length > 1 ? share(group.signature, asked) : 0;
    const within = share(query, group.evidence);
    const score = (holds >= 0.85 ? 2 * holds + group.signature.length / 100 : 0) + (within >= 0.75 ? within + share(query, group.about) : 0);
    if (score > (best.get(group.title)?.score ?? 0)) best.set(group.title, { ...group, score });
  }
  return [...best.values()].sort((a, b) => b.score - a.score).slice(0, 6);
}

function showMatches(text) {
  const list = make("ul", "");
  for (const { id, found, card, title } of search(text)) {
    const item = list.appendChild(make("li", ""));
    item.append(card ? make("a", title, { href: `#${card.id}` }) : title, " ");
    item.append(make("span", found.outcome, { className: `chip ${found.outcome}` }), " ", make("code", found.signature), " ");
    item.append(make("a", "evidence", { href: `#cell=${id}` }));
  }
  const nothing = make("p", "No measured failure matches this. It may be a new bug: repro-matrix bisect can find where it began.");
  byId("matches").replaceChildren(...(list.children.length ? [list] : text.trim() ? [nothing] : []));
}

// Wiring

let shownQuery = "";

function render() {
  const state = readState();
  applyFilters(state);
  const query = state.get("q") ?? "";
  if (query !== shownQuery) {
    if (byId("q").value.slice(0, MOST_PASTED) !== query) byId("q").value = query;
    showMatches((shownQuery = query));
  }
  showEvidence(state.get("cell"));
}

function arrive() {
  render();
  const state = readState();
  if (FILTERS.some((name) => state.has(name)) && !state.has("q") && !state.has("cell")) byId("grid").scrollIntoView();
}

if (tables.length) {
  document.querySelectorAll("main .copy").forEach(addCopyButton);
  byId("filters").addEventListener("change", (event) => setState({ [event.target.name]: event.target.value }));
  byId("filters").addEventListener("reset", () => setState(Object.fromEntries(FILTERS.map((name) => [name, ""]))));
  byId("q").addEventListener("input", (event) => setState({ q: event.target.value.slice(0, MOST_PASTED) }, true));
  byId("grid").addEventListener("keydown", moveInGrid);
  dialog.addEventListener("close", () => !dialog.open && readState().has("cell") && setState({ cell: "" }, true));
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#cell="]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // keeps the filters and the scroll position
    setState({ cell: link.hash.slice("#cell=".length) });
  });
  addEventListener("hashchange", arrive);
  arrive();
}
