// The grid, and the keys that move in it and along a timeline.

const FILTERS = ["of", "repro", "family", "python", "outcome"];
const minorOf = (python) => python.replace(/^(\d+\.\d+)[^t]*/, "$1");
const tables = all("#grid table.cells").map((table) => ({
  table,
  box: table.parentElement,
  repro: table.closest(".repro"),
  rows: [...table.tBodies[0].rows].map((row) => ({ row, links: [...row.cells].map((td) => td.firstElementChild) })),
  pythons: ["", ...table.dataset.pythons.split(" ").map(minorOf)],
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

// The rule that hides the other Pythons' columns, in all the tables that have the same ones.
function otherColumns({ table, pythons }, wanted) {
  const kept = pythons.flatMap((python, column) => (column === 0 || python === wanted ? `:nth-child(${column + 1})` : []));
  return `.cells[data-pythons="${CSS.escape(table.dataset.pythons)}"] tr > :not(${kept}) { display: none }`;
}

function applyFilters(state) {
  const want = Object.fromEntries(FILTERS.map((name) => [name, state.get(name) ?? ""]));
  want.python = minorOf(want.python);
  if (JSON.stringify(want) === appliedFilters) return;
  appliedFilters = JSON.stringify(want);
  for (const name of FILTERS) byId(`filter-${name}`).value = want[name];
  let total = 0;
  const visible = new Set();
  for (const entry of tables) {
    const has = { ...entry.repro.dataset, ...entry.box.dataset };
    const chosen = ["of", "repro", "family"].every((name) => !want[name] || has[name] === want[name]);
    const shown = chosen ? filterTable(entry, want) : 0;
    entry.box.hidden = !shown;
    if (shown) visible.add(entry.repro);
    total += shown;
  }
  for (const { repro } of tables) repro.hidden = !visible.has(repro);
  columnStyle.textContent = want.python ? [...new Set(tables.map((each) => otherColumns(each, want.python)))].join("\n") : "";
  byId("shown").textContent = total ? count(total, "cell") : "No cell matches.";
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

// A bug's table is one tab stop, as each of the grid's is.
function prepareTable(table) {
  all("a", table).forEach((link, n) => (link.tabIndex = n ? -1 : 0));
}

// A lane is one tab stop, at its first bad mark.
function prepareLane(lane) {
  const first = lane.querySelector("a.bad") ?? lane.querySelector("a");
  for (const mark of all("a", lane)) mark.tabIndex = mark === first ? 0 : -1;
}

function moveInLane(event) {
  const from = event.target.closest(".lane a");
  if (!from || event.altKey || event.metaKey) return;
  const marks = all("a", from.parentElement);
  const at = marks.indexOf(from);
  const to = marks[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: marks.length - 1 }[event.key]];
  if (!to) return;
  event.preventDefault();
  [from.tabIndex, to.tabIndex] = [-1, 0];
  to.focus();
}

function captionMark(event) {
  const mark = event.target.closest(".lane a");
  if (mark) mark.closest(".timeline").querySelector(".caption").textContent = mark.title;
}
