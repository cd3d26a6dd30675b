// One cell's evidence. The records are inflated only when they are first asked for.

const dialog = byId("evidence");
let embedded = null;
const rowOf = (columns, n) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[n]]));

function loadRecords() {
  const inflate = () => {
    const bytes = Uint8Array.from(atob(byId("records").textContent), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };
  return (embedded ??= inflate());
}

// A browser will not download a link to a file on its own disk, but shows it in the page's place.
async function downloadRecords(event) {
  if (location.protocol !== "file:") return;
  event.preventDefault();
  const { whole, places, records, cells: number } = await loadRecords();
  if (!whole || data.suites.length) return location.assign("records.json");
  const cells = [];
  places.forEach((place, n) => (cells[place] = rowOf(records, n)));
  cells.length = number; // the rest are bisections' steps
  const href = URL.createObjectURL(new Blob([JSON.stringify({ cells })], { type: "application/json" }));
  make("a", [], { href, download: "records.json" }).click();
}

async function showEvidence(id) {
  if (!id) return dialog.close();
  const everything = await loadRecords();
  const { ids, records, readings } = everything;
  if (readState().get("cell") !== id) return;
  const found = ids.includes(id) && { ...rowOf(records, ids.indexOf(id)), ...rowOf(readings, ids.indexOf(id)) };
  const build = found && found.package ? `${found.package} ${found.version}${found.yanked ? " (yanked)" : ""}, ` : "";
  byId("evidence-title").textContent = found ? `${found.repro} on ${build}Python ${found.python}` : "No such cell";
  byId("evidence-body").replaceChildren(...(found ? describe(found, sameCellOf(found, everything)) : [make("p", "This link names a cell that is not in these results.")]));
  all(".copy", dialog).forEach(addCopyButton);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

// Links to the bug's other repros on this build and Python, which may share one cell of its table.
function sameCellOf(found, { ids, places, cells, records, readings }) {
  const isBeside = (n) => places[n] < cells && records.repro[n] !== found.repro && !records.workaround[n]
    && readings.bug[n] === found.bug && readings.setting[n] === found.setting
    && records.version[n] === found.version && minorOf(records.python[n]) === minorOf(found.python);
  const beside = (n) => make("a", `${records.repro[n]}: ${readings.label[n]}`, { href: `#cell=${ids[n]}` });
  return [...ids.keys()].filter(isBeside).flatMap((n) => [", ", beside(n)]).slice(1);
}

function markOwnLines(frames) {
  return frames.split(/(?<=\n)/).map((line) => (line.startsWith("> ") ? make("mark", line) : line));
}

function describe(found, beside) {
  const pin = `${found.package}==${found.version}`;
  const minor = found.package === "python" ? "" : minorOf(found.python);
  const runs = Object.entries(found.counts);
  const lines = {
    Outcome: [chip(found.label, found.style), found.stale && " Measured with an earlier version of the script."],
    Bug: [found.shows ? "Shows " : found.phase || found.outcome === "clean" ? "Does not show " : "No answer about ", bugLink(found.bug)],
    Build: tablesWith(pin).length && [
      link(`${found.package} ${found.version}`, buildState(pin, found.setting, minor)),
      found.released && `, released on ${found.released.slice(0, 10)}`,
    ],
    "Other repros": beside.length && beside,
    Workaround: found.remedy, Phase: found.phase, Signature: found.told, Reason: found.why, "Last pass": found.last_pass,
    Runs: runs.reduce((sum, [, number]) => sum + number, 0) > 1 && runs.map(([outcome, number]) => `${number} ${outcome}`).join(", "),
    Took: found.seconds !== null && `${found.seconds.toFixed(1)} s${found.peak_mb ? `, ${found.peak_mb} MB` : ""}`,
    Measured: `${found.measured_at.slice(0, 10)} ${found.measured_at.slice(11, 16)} UTC on ${found.platform}, ${found.system}`,
    Commit: found.commit,
    Dependencies: found.lock_note || (found.resolved_as_of && `as of ${found.resolved_as_of.slice(0, 10)}`),
    Stack: found.stack_source,
  };
  const facts = Object.entries(lines).flatMap(([name, content]) => (content ? [make("dt", name), make("dd", content)] : []));
  const blocks = {
    "Python frames": found.python_stack && markOwnLines(found.python_stack),
    "Run it again": found.command,
    "End of stderr": found.stderr, "End of stdout": found.stdout, "Native stack": found.stack, "IR before the last pass": found.ir,
    "Installed with the build": Object.entries(found.installed).filter(([name]) => name !== found.package).map((pair) => pair.join("==")).join("\n"),
  };
  const howToInstall = make("p", ["To get the command, run ", make("code", "uv tool install ."), " in a clone of repro-matrix."], { className: "muted" });
  const block = ([name, content]) => (content === found.command
    ? [make("h3", name), howToInstall, make("pre", content, { className: "copy" })]
    : [make("h3", name), make("pre", content)]);
  return [make("dl", facts), ...Object.entries(blocks).filter(([, content]) => content).flatMap(block)];
}
