from harness.model.builds import Build
from harness.report.by_build import lineages
from harness.report.overview import Overview
from harness.workflows.affected import best_move
from tests.report import bugs
from tests.report.bugs import EXIT, FLIP, STALE, VIEW
from tests.support.records import record, stored

OLD, NEW = "3.11.7", "3.13.0"


def lineage_of(folder, records, history=()):
    results = stored(folder, records)
    results.note_history("toy", [Build("toy", version) for version in history])
    return lineages(Overview(results))["toy"]


def row(lineage, python):
    """One bug along the builds: B or C if measured bad or clean, b or c if inferred, and ? if unknown."""
    statuses = [lineage.bugs(build, python)["bug"] for build in lineage.builds]
    return "".join("?" if s.state == "unknown" else s.state[0].upper() if s.record else s.state[0] for s in statuses)


def test_one_best_version_for_the_page_and_for_affected(tmp_path):
    lineage = lineages(Overview(bugs.measure(tmp_path)))["toy"]
    best = lineage.best("3.11")
    assert (best.advice.requirements, best.remain, best.unknown) == (["toy==5.0"], [STALE], [])
    assert lineage.titles(Build("toy", "3.0"), "bad") == [EXIT]
    assert set(lineage.titles(Build("toy", "3.0"), "unknown")) == {STALE, VIEW}
    move = best_move(lineage, record("2.0", "hang"), [EXIT, VIEW, "never stored"])
    assert (move.advice, move.avoids, move.remain) == (best.advice.requirements, [EXIT, VIEW], [STALE])
    assert move.unknown == ["never stored"]
    stay = best_move(lineage, record("5.0", "error"), [FLIP])
    assert (stay.installed, stay.avoids, stay.remain) == (True, [], [STALE, FLIP])
    assert best_move(lineage, record("2.0", "hang", "3.14.0"), [EXIT]) is None


def test_a_window_that_only_another_python_ran_is_not_bridged(tmp_path):
    records = [record(version, "clean", python) for version in "15" for python in (OLD, NEW)]
    lineage = lineage_of(tmp_path, [*records, record("2", "hang"), record("4", "hang")], "123456")
    assert (row(lineage, "3.11"), row(lineage, "3.13"), row(lineage, "")) == ("CBbBC?", "cbbbc?", "CBbBC?")


def test_a_bug_that_spares_one_python(tmp_path):
    records = [record(version, "segfault", NEW) for version in "1234"] + [record(v, "clean") for v in "13"]
    lineage = lineage_of(tmp_path, records)
    assert (row(lineage, "3.11"), row(lineage, "3.13")) == ("CcC?", "BBBB")
    assert (lineage.best("3.11").advice.requirement, lineage.best("3.13")) == ("toy==3", None)


def test_a_pass_on_a_spared_python_says_nothing_of_the_others(tmp_path):
    records = [record("1", "hang"), record("2", "clean"), record("2", "hang", NEW), record("3", "clean")]
    assert row(lineage_of(tmp_path, records), "3.13") == "bB?"


def test_no_build_wins_by_being_measured_less_or_by_luck(tmp_path):
    records = [record(v, outcome, repro="a") for v, outcome in {"1": "hang", "2": "clean", "3": "clean"}.items()]
    records += [record("1", "fatal", counts={"fatal": 1, "clean": 1}), record("2", "clean", counts={"clean": 20})]
    lineage = lineage_of(tmp_path, [*records, record("3", "clean")])
    assert (row(lineage, "3.11"), lineage.best("3.11").advice.requirement) == ("BC?", "toy==2")
