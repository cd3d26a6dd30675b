from itertools import cycle

from harness.axes.answers.header import corpus_header
from harness.model.builds import Build
from tests.support.bisecting import bisect_row
from tests.support.lines import ending
from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_a_good_end_that_refuses_the_repro_is_no_fix():
    conclusion, _ = bisect_row("AAR", "3.0", "1.0")
    (found_change,) = conclusion.found_changes
    assert (found_change.change.good, found_change.change.bad, conclusion.answered) == (None, "2.0", False)
    assert "does not reach the code" in conclusion.notes[0]


def test_the_exhibit_is_of_an_edge_that_has_a_good_side():
    conclusion, _ = bisect_row("AA.", bad="1.0")
    assert (conclusion.exhibit.failure.version, conclusion.exhibit.passing.version) == ("2.0", "3.0")
    assert conclusion.exhibit.passing_cell.build.version == "3.0"


def test_the_exhibit_of_a_flaky_bug_says_that_it_is_flaky():
    conclusion, _ = bisect_row([".", cycle("A...")], "1.0", "2.0")
    exhibit = conclusion.exhibit
    assert exhibit.failure.outcome == "fatal" and exhibit.failure.flaky and 0.2 < exhibit.rate < 0.5
    assert not bisect_row(".A", "1.0", "2.0")[0].exhibit.is_flaky


def test_with_no_good_build_the_exhibit_is_of_the_newest():
    conclusion, _ = bisect_row("AAAR", bad="2.0")
    assert conclusion.exhibit.failure.version == conclusion.exhibit.cell.build.version == "3.0"


def test_a_good_end_that_can_no_longer_be_installed_gives_no_answer(project, index):
    make_history(project.wheels, [CLEAN, ABORT])
    project.matrix()
    project.run("cache", "--prune", "0")
    project.matrix("--fresh", build="toy==2.0")
    index.faults["file"] = 503
    answer = project.bisect("--good", "1.0", "--bad", "2.0", status=1)
    assert (pairs(answer), answer["bug_report"]) == ([(None, "2.0")], None)


def test_a_missing_import_is_the_bug_only_if_it_worked_at_the_good_end(project):
    make_wheel(project.wheels, "1.0", files={"helper.py": ""})
    make_wheel(project.wheels, "2.0")
    project.write("bug.py", "import helper\n")
    assert pairs(project.bisect("--good", "1.0", "--bad", "2.0")) == [("1.0", "2.0")]
    assert "--with" in project.bisect(status=1)["answer"]


def test_a_bad_backport_is_in_the_window_and_a_good_one_is_a_hole_in_the_header():
    days = {"1.2.0": "01", "1.2.1": "02", "1.2.2": "09", "1.3.0": "03", "1.3.1": "04"}
    builds = [Build("toy", version, released=f"2024-01-{day}") for version, day in days.items()]
    conclusion, _ = bisect_row(".AA..", bad="1.2.1", builds=builds)
    assert "fixed in toy 1.3.0, and not in the older series: 1.2.2 came out later" in conclusion.sentence
    assert 'builds = ["toy>=1.2.1,<=1.2.2"]' in corpus_header(conclusion.found, conclusion.axis, None)
    conclusion, _ = bisect_row(".A.A.", bad="1.3.0", builds=builds)
    assert 'builds = ["toy==1.2.1", "toy==1.3.0"]' in corpus_header(conclusion.found, conclusion.axis, None)


def test_a_build_that_fails_alike_outside_the_window_is_named():
    conclusion, _ = bisect_row("A..A.", bad="4.0", stored=[ending("A", "1.0")])
    assert "It also fails in the same way on 1.0, outside this window." in conclusion.notes
