// A suite's table of tests. Only some rows are drawn at a time, and a cell opens its evidence below its row.

const ROWS_AT_ONCE = 50;
const FAILING_STYLES = ["hang", "fatal", "segfault", "error", "wrong"];

function prepareSuite(section, suite) {
  const entries = suite.entries.map(([label, style, said, output, stack]) => ({ label, style, said, output, stack }));
  const rows = suite.tests.map((test, number) => {
    const cells = suite.rows[number].map((place) => entries[place] ?? null);
    const known = cells.filter(Boolean);
    return {
      test,
      cells,
      words: [test, ...new Set(known.map((entry) => entry.said))].join("\n").toLowerCase(),
      differ: new Set(known.map((entry) => entry.label)).size > 1,
      fail: known.some((entry) => FAILING_STYLES.includes(entry.style)),
      all: true,
    };
  });
  const [form, table, more] = ["form", ".tests table", ".more"].map((selector) => section.querySelector(selector));
  const body = table.tBodies[0];
  let [chosen, drawn] = [[], 0];

  function drawMore() {
    body.append(...chosen.slice(drawn, (drawn += ROWS_AT_ONCE)).map((row) => testRow(row, suite.builds)));
    more.hidden = drawn >= chosen.length;
    const shown = Math.min(drawn, chosen.length).toLocaleString("en");
    form.querySelector("[role=status]").textContent = `${shown} of ${count(chosen.length, "test")}`;
  }

  function filter() {
    const text = form.elements.named.value.trim().toLowerCase();
    chosen = rows.filter((row) => row[form.elements.shown.value] && row.words.includes(text));
    drawn = 0;
    body.replaceChildren();
    drawMore();
  }

  table.tHead.append(make("tr", ["Test", ...suite.builds].map((name) => make("th", name, { scope: "col" }))));
  form.elements.shown.value = ["differ", "fail"].find((name) => rows.some((row) => row[name])) ?? "all";
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", drawMore);
  for (const name of all("[data-test]", section)) {
    const button = make("button", name.textContent, { type: "button" });
    button.addEventListener("click", () => {
      [form.elements.shown.value, form.elements.named.value] = ["all", button.textContent];
      section.querySelector(".rows").open = true;
      filter();
      form.scrollIntoView();
    });
    name.replaceChildren(button);
  }
  filter();
  // The newest builds are on the right, and matter most.
  section.querySelector(".rows").addEventListener("toggle", () => (table.parentNode.scrollLeft = table.offsetWidth));
}

function testRow({ test, cells }, builds) {
  const row = make("tr", make("th", test, { scope: "row" }));
  let [open, opener] = [null, null];
  cells.forEach((entry, number) => {
    if (!entry?.said) return row.append(make("td", entry ? chip(entry.label, entry.style) : muted("-")));
    const button = make("button", entry.label, { type: "button", className: `chip ${entry.style}`, title: entry.said });
    button.ariaExpanded = false;
    button.addEventListener("click", () => {
      open?.remove();
      if (opener) opener.ariaExpanded = false;
      opener = opener === button ? null : button;
      if (!opener) return;
      button.ariaExpanded = true;
      const texts = [entry.output, entry.stack].filter(Boolean).map((text) => make("pre", text));
      const heading = make("p", `On ${builds[number]}: ${entry.said}`, { className: "lead" });
      open = make("tr", make("td", make("div", [heading, ...texts]), { colSpan: builds.length + 1 }), { className: "opened" });
      row.after(open);
    });
    row.append(make("td", button));
  });
  return row;
}

if (data.suites.length) {
  document.documentElement.classList.add("js");
  all(".suite").forEach((section, number) => prepareSuite(section, data.suites[number]));
}
