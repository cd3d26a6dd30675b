// The view by build. analysis/ has worked out every state and all advice; this only shows them.

const STATES = {
  b: { text: "has it", style: "fatal", order: 0 },
  u: { text: "unknown", style: "unavailable", order: 1 },
  c: { text: "free of it", style: "clean", order: 2 },
};
const buildTables = data.buildTables.map((table) => ({
  ...table,
  builds: table.builds.map(([name, version, released, yanked, noWheel], index) => (
    { index, version, released, yanked, noWheel, pin: `${name}==${version}`, title: `${name} ${version}${yanked ? " (yanked)" : ""}` }
  )),
}));
const tablesWith = (pin) => buildTables.filter((table) => table.builds.some((build) => build.pin === pin));

function buildState(pin, setting, python = "") {
  return { build: pin, in: tablesWith(pin)[0]?.setting === setting ? "" : setting, python };
}

function buildsNamedIn(text) {
  const versions = new Set(text.replace(/\b[Pp]ython ?3[\d.]*/g, " ").match(/\d(?:[\w.+]*\w)?/g));
  const python = text.match(/\b[Pp]ython ?(3\.\d+)/)?.[1];
  return buildTables.flatMap(({ builds, setting }) => builds
    .filter((build) => build.version.length > 2 && versions.has(build.version) && tablesWith(build.pin)[0].setting === setting)
    .map((build) => link(`${build.title}: its bugs, and what to move to`, buildState(build.pin, setting, python))));
}

function bugsOf(table, column, build) {
  const codes = column.states[build.index].split(" ");
  return table.bugs.map((title, n) => ({ title, state: codes[n][0], basis: table.bases[codes[n][1]], cell: codes[n].slice(2) }));
}

function stateCell({ state, basis, cell }) {
  return make("td", [chip(STATES[state].text, STATES[state].style), " ", cell ? link(basis, { cell }) : muted(basis)]);
}

function tally(bugs) {
  const [has, unknown] = ["b", "u"].map((state) => bugs.filter((bug) => bug.state === state).length);
  return `${count(has, "known bug")}${unknown ? `, and may have ${unknown} more` : ""}`;
}

const moveFrom = (column, build) => column.moves[column.advice[build.index]];

function adviceFor(table, column, build) {
  const move = moveFrom(column, build);
  const on = column.python ? ` on Python ${column.python}` : "";
  if (!move) return [make("p", `No build to recommend: no release has run clean${on}.`, { className: "lead" })];
  const parts = [make("p", move.headline, { className: "lead" })];
  const target = table.builds[move.build];
  if (!target) return parts;
  const { requirements, essential, pythons, brings } = move;
  const pin = make(essential ? "pre" : "code", essential ? requirements.join("\n") : requirements[0], { className: "copy" });
  const view = link(target.title, buildState(target.pin, table.setting, column.python));
  parts.push(make("div", [pin, " ", muted([view, ` ran on Python ${pythons}.`])]));
  if (table.movesWith) parts.push(make("p", table.movesWith, { className: "muted" }));
  if (brings.length) parts.push(make("p", "The move brings:"), make("ul", brings.map((n) => make("li", bugLink(table.bugs[n])))));
  if (requirements.length > 1 && !essential) {
    const summary = make("summary", "The whole environment that was run", { className: "muted" });
    parts.push(make("details", [summary, make("pre", requirements.join("\n"), { className: "copy" })]));
  }
  return parts;
}

function bugTable(table, column, build) {
  const best = table.builds[moveFrom(column, build)?.build];
  const shown = best ? [build, best] : [build];
  const sides = shown.map((each) => bugsOf(table, column, each));
  const order = (bugs) => bugs.reduce((sum, bug) => 3 * sum + STATES[bug.state].order, 0);
  const rows = table.bugs.map((_, n) => sides.map((side) => side[n])).sort((a, b) => order(a) - order(b));
  const heads = ["Bug", `In ${build.version}`, shown[1] && `In ${best.version}, after the move`].filter(Boolean);
  return make("table", [
    make("thead", make("tr", heads.map((text) => make("th", text, { scope: "col" })))),
    make("tbody", rows.map((bugs) => make("tr", [make("th", bugLink(bugs[0].title), { scope: "row" }), ...bugs.map(stateCell)]))),
  ], { className: "list panel" });
}

function fillSelect(name, options, chosen) {
  const select = byId(`build-${name}`);
  select.replaceChildren(...options.map(([value, text]) => make("option", text, { value })));
  select.value = chosen;
}

function showBuild(state) {
  const having = tablesWith(state.get("build"));
  const table = having.find((each) => each.setting === state.get("in")) ?? having[0] ?? buildTables[0];
  const build = table?.builds.find((each) => each.pin === state.get("build"));
  const python = state.get("python") ?? "";
  const column = table?.pythons.find((each) => each.python === python);
  if (table) {
    fillSelect("in", buildTables.map(({ setting }) => [setting, setting]), table.setting);
    fillSelect("build", table.builds.map(({ pin, title }) => [pin, title]).reverse(), build?.pin);
    fillSelect("python", table.pythons.map((each) => [each.python, each.python || "Any"]), python);
  }
  byId("build-title").textContent = build ? `${build.title}${python ? ` on Python ${python}` : ""}` : "No such build";
  if (!build || !column) {
    const why = build ? `No ${table.setting} build was run on this Python.` : "This link names a build that is not in these results.";
    return byId("build-body").replaceChildren(make("p", why));
  }
  const released = build.released && `Released on ${build.released}. `;
  const lacking = build.noWheel.includes(python) && `It has no wheel for Python ${python}. `;
  byId("build-body").replaceChildren(
    make("p", [released, lacking, `It has ${tally(bugsOf(table, column, build))}.`]),
    make("div", adviceFor(table, column, build), { className: "card", id: "best" }),
    table.bugs.length ? bugTable(table, column, build) : "",
    make("p", "An inferred state was not run here. It is that of the builds on both sides, or of this one on another Python.", { className: "muted" }),
  );
  all("#build-body .copy").forEach(addCopyButton);
}

function chosenBuild(changed) {
  const table = buildTables.find((each) => each.setting === byId("build-in").value);
  const pin = (changed !== "in" && byId("build-build").value) || table.builds.at(-1).pin;
  const python = table.pythons.find((each) => each.python === byId("build-python").value)?.python;
  return buildState(pin, table.setting, python);
}
