// Views, sorting and wiring. Without this script every section shows, one below the other.

const TITLE = document.title;
let [shownQuery, shownBuild] = ["", null];

function viewOf(state) {
  const section = location.hash.slice(1);
  if (state.has("build")) return "build";
  if (state.has("bug")) return "bug";
  if (state.has("bisection")) return "bisections";
  if (FILTERS.some((name) => state.has(name))) return "grid";
  return ["grid", "signatures", "bisections", "changes"].find((name) => name === (state.get("view") ?? section)) ?? "home";
}

function render() {
  const state = readState();
  const view = viewOf(state);
  const bug = view === "bug" ? state.get("bug") : null;
  for (const part of all("[data-views]")) part.hidden = !part.dataset.views.split(" ").includes(view);
  for (const card of all(".card[data-bug]")) card.hidden = bug !== null && card.dataset.bug !== bug;
  const shows = (section) => all(".card", byId(section)).some((card) => !card.hidden);
  byId("no-bug").hidden = shows("cards");
  if (bug !== null) byId("bisections").hidden = !shows("bisections");
  if (view === "grid") applyFilters(state);
  const build = ["build", "in", "python"].map((name) => state.get(name)).join();
  if (view === "build" && build !== shownBuild) {
    shownBuild = build;
    showBuild(state);
  }
  const query = state.get("q") ?? "";
  if (query !== shownQuery) {
    if (inAddress(byId("q").value) !== query) byId("q").value = query;
    shownQuery = query;
    showMatches(byId("q").value);
  }
  sortOverview(state.get("sort"));
  const current = { home: "#", build: "#build=" }[view] ?? `#${view}`;
  for (const tab of all("nav a")) tab.ariaCurrent = tab.getAttribute("href").replace(/=.*/, "=") === current ? "page" : null;
  document.title = bug ?? (view === "build" ? byId("build-title").textContent : TITLE);
  showEvidence(state.get("cell"));
}

// A change within a view, which keeps the scroll position.
function setState(changes, replace = false) {
  const state = readState();
  const view = viewOf(state);
  state.delete("view");
  for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
  const implied = view === "home" || ["build", "bug", "bisection", ...FILTERS].some((name) => state.has(name));
  if (!implied) state.set("view", view);
  history[replace ? "replaceState" : "pushState"]({ seen: true }, "", `#${state}`);
  render();
}

// The browser puts the scroll position back for an entry that has been seen. A new one starts at its top.
function arrive(moveFocus) {
  render();
  if (history.state?.seen) return;
  history.replaceState({ seen: true }, "");
  const target = readState().has("bisection") || location.hash === "#bugs" ? byId(location.hash.slice(1)) : null;
  target ? target.scrollIntoView() : scrollTo(0, 0);
  const heading = all("h2, h3", target ?? document.querySelector("main")).find((each) => each.offsetParent);
  if (moveFocus && heading) Object.assign(heading, { tabIndex: -1 }).focus({ preventScroll: true });
}

function follow(event) {
  const anchor = event.target.closest('a[href^="#"]');
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (anchor.hash.startsWith("#cell=")) return setState({ cell: anchor.hash.slice("#cell=".length) });
  history.pushState(null, "", anchor.getAttribute("href"));
  arrive(true);
}

const overviewRows = all("#overview tbody tr");
const overviewHeads = all("#overview thead th");
let shownOrder = null;

// `order` is a column's name, after a minus for descending. Rows with nothing in it come last.
function sortOverview(order) {
  if (order === shownOrder) return;
  shownOrder = order;
  const name = order?.replace(/^-/, "") ?? "State";
  const sign = order?.startsWith("-") ? -1 : 1;
  const column = Math.max(0, overviewHeads.findIndex((head) => head.textContent === name));
  const key = (row) => row.cells[column].dataset.key ?? row.cells[column].textContent.trim();
  const compare = (a, b) => !key(a) - !key(b) || sign * key(a).localeCompare(key(b), "en", { numeric: true });
  byId("overview").tBodies[0].append(...[...overviewRows].sort(compare));
  overviewHeads.forEach((head, n) => (head.ariaSort = n === column ? (sign > 0 ? "ascending" : "descending") : null));
}

function makeSortable(head) {
  const name = head.textContent;
  const button = make("button", name, { type: "button" });
  button.addEventListener("click", () => setState({ sort: head.ariaSort === "ascending" ? `-${name}` : name }, true));
  head.replaceChildren(button);
}

if (tables.length) {
  document.documentElement.classList.add("js");
  all("main .copy").forEach(addCopyButton);
  all(".lane").forEach(prepareLane);
  all(".compatibility table").forEach(prepareTable);
  overviewHeads.forEach(makeSortable);
  byId("filters").addEventListener("change", (event) => setState({ [event.target.name]: event.target.value }));
  byId("filters").addEventListener("reset", () => setState(Object.fromEntries(FILTERS.map((name) => [name, ""]))));
  byId("build-form").addEventListener("change", (event) => setState(chosenBuild(event.target.name)));
  document.querySelector("main").addEventListener("keydown", moveInGrid);
  byId("q").addEventListener("input", (event) => {
    shownQuery = null; // two long texts may end alike
    setState({ q: inAddress(event.target.value) }, true);
  });
  byId("cards").addEventListener("keydown", moveInLane);
  for (const name of ["focusin", "mouseover"]) byId("cards").addEventListener(name, captionMark);
  byId("download").addEventListener("click", downloadRecords);
  dialog.addEventListener("close", () => !dialog.open && readState().has("cell") && setState({ cell: "" }, true));
  document.addEventListener("click", follow);
  addEventListener("popstate", () => arrive(false));
  arrive(false);
}
