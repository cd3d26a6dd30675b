"""Over random histories, every view gives one answer on each build's bugs, and no advice makes things worse."""

import csv
import io
from contextlib import redirect_stderr, redirect_stdout

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview
from harness.analysis.summaries import newest_builds
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.judging import Judging
from harness.model.repros import Cell, Expectation, Repro
from harness.model.versions import minor_of
from harness.report.page.builds import builds_document
from harness.report.tables import records_csv
from harness.report.terminal import Terminal
from harness.workflows.affected import diagnose
from tests.support.records import InMemory, record

PYTHONS = ("3.11.7", "3.13.0")
BUILDS = [Build("toy", str(number)) for number in range(1, 6)]
# Each repro, its symptom, and the fields of a run that shows it.
BUGS = [
    (Repro("hangs", "a.py", "", "", expectations=(Expectation(("toy",), ("hang",)),)), "hang", {"outcome": "hang"}),
    (Repro("prints", "b.py", "", "", judging=Judging(fail_on="nan")), "wrong", {"outcome": "clean", "stdout": "nan"}),
    (
        Repro("asserts", "c.py", "", "", expectations=(Expectation(("toy",), ("error",), match="assert"),)),
        "wrong",
        {"outcome": "error", "signature": "assert 1 == 2"},
    ),
]
REPROS = [repro for repro, _, _ in BUGS]
SYMPTOM = {repro.name: symptom for repro, symptom, _ in BUGS}
CELLS = [(repro.name, build.version, python) for repro in REPROS for build in BUILDS for python in PYTHONS]
states = st.sampled_from(["bad", "clean", "clean", "other", "not run"])
histories = st.lists(states, min_size=len(CELLS), max_size=len(CELLS)).map(
    lambda drawn: {cell: state for cell, state in zip(CELLS, drawn, strict=True) if state != "not run"}
)
seeded = settings(max_examples=30, deadline=None, derandomize=True)


def run_of(cell, state):
    name, version, python = cell
    showing = next(fields for repro, _, fields in BUGS if repro.name == name)
    fields = {"bad": showing, "clean": {"outcome": "clean"}, "other": {"outcome": "segfault"}}[state]
    return record(version, python=python, repro=name, **fields)


def overview_of(history):
    return Overview(InMemory([run_of(*each) for each in history.items()], REPROS, BUILDS))


def in_the_terminal(overview):
    with redirect_stdout(io.StringIO()) as printed:
        Terminal().overview(overview)
    shown = {}
    for words in map(str.split, printed.getvalue().splitlines()):
        if len(words) == 1:
            bug = words[0]
        elif words[:1] == ["Python"]:
            pythons = words[1:]
        elif words[:1] == ["toy"] and words[2] not in ("to", "and") and len(labels := labels_in(words)) == len(pythons):
            shown |= {(bug, words[1], python): label for python, label in zip(pythons, labels, strict=True)}
    return {cell: label for cell, label in shown.items() if label != "-"}


def labels_in(row):
    return [word for word in row[2:] if not word.startswith("[")]  # less the numbers of footnotes


def in_the_page(overview):
    """The page's one table, and the codes of its states by bug, version and Python."""
    adviser = Adviser(overview)
    (table,) = builds_document(adviser, lambda record: "run", dict.fromkeys(adviser.tables, ""))
    codes = {
        (bug, build[1], column["python"]): code
        for column in table["pythons"]
        for build, row in zip(table["builds"], column["states"], strict=True)
        for bug, code in zip(table["bugs"], row.split(), strict=True)
    }
    return table, codes


def affected(overview, history, build, python):
    """In an environment whose runs end as the stored ones did."""

    class Here:
        def measure(self, cell, runs):
            key = cell.repro.name, build.version, python
            return run_of(key, history[key])

    ran = [repro for repro in REPROS if (repro.name, build.version, python) in history]
    cells = [Cell(repro, python, build, Family("toy", ("toy",)), 1) for repro in ran]
    with redirect_stderr(io.StringIO()):
        return diagnose(cells, Here(), 1, overview, Terminal())


@seeded
@given(histories.filter(lambda history: "bad" in history.values()))
def test_every_view_gives_each_build_the_same_bugs(history):
    overview = overview_of(history)
    truth = {(name, version, minor_of(python)): state for (name, version, python), state in history.items()}
    bad = {cell for cell, state in truth.items() if state == "bad"}
    words = {cell: SYMPTOM[cell[0]] if cell in bad else {"other": "segfault"}.get(s, s) for cell, s in truth.items()}

    assert in_the_terminal(overview) == words
    rows = {
        (r["bug"], r["version"], minor_of(r["python"])): r for r in csv.DictReader(io.StringIO(records_csv(overview)))
    }
    assert {cell: row["symptom"] for cell, row in rows.items()} == words
    assert {cell for cell, row in rows.items() if row["shows_bug"] == "True"} == bad

    table, codes = in_the_page(overview)
    for cell, state in truth.items():
        if cell[0] in table["bugs"]:  # a run is never inferred, and is unknown only if it fails in another way
            assert (codes[cell][0], codes[cell][2:]) == ({"other": "u"}.get(state, state[0]), "run"), cell

    for build in BUILDS:
        for python in PYTHONS:
            found = {bug.bug for bug in affected(overview, history, build, python).bugs}
            assert found == {name for name, *place in bad if place == [build.version, minor_of(python)]}
        by_build = {bug for bug in table["bugs"] if codes[bug, build.version, ""][0] == "b"}
        standings = {topic.title: topic.findings["toy"].standings for topic in overview.by_bug}
        on_timeline = {bug for bug, own in standings.items() for s in own if (s.build, s.state) == (build, "bad")}
        assert by_build == on_timeline
        for newest in newest_builds(Adviser(overview).tables):
            assert newest.build != build or set(newest.has) == by_build


@seeded
@given(histories.filter(lambda history: "bad" in history.values()))
def test_advice_is_never_a_build_with_more_known_bugs(history):
    overview = overview_of(history)
    table, codes = in_the_page(overview)

    def known(version, python):
        return {bug for bug in table["bugs"] if codes[bug, version, python][0] == "b"}

    for column in table["pythons"]:
        python = column["python"]
        for build, number in zip(BUILDS, column["advice"], strict=True):
            move, mine = column["moves"][number], known(build.version, python)
            target = BUILDS[move["build"]] if move and move["build"] is not None else build
            theirs = known(target.version, python)
            assert len(theirs) <= len(mine)
            if target != build:
                assert {table["bugs"][bug] for bug in move["brings"]} == theirs - mine
                assert move["headline"].startswith("Downgrade") == (target.order < build.order)
            for full in (each for each in PYTHONS if minor_of(each) == python):
                diagnosis = affected(overview, history, build, full)
                assert {plan.move.target for plan in diagnosis.moves} <= {target}
                for nearest in filter(None, (bug.nearest for bug in diagnosis.bugs)):
                    assert len(known(nearest.removeprefix("toy=="), python)) <= len(mine)

    for topic in overview.by_bug:
        if move := Adviser(overview).for_bug(topic.findings["toy"]):
            assert len(known(move.target.version, "")) <= len(known(move.start.version, ""))
