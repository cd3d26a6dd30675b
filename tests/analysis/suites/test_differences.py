import pytest

from harness.analysis.suites.differences import steady_failures, steps_of
from tests.support.suites import table


def differences(rows):
    steps = steps_of(table({"t.py::always": "p" * len(next(iter(rows.values()))), **rows}))
    return [
        (step.old.version, step.new.version, group[0].kind, *(each.test for each in group))
        for step in steps
        for group in step.groups
    ]


@pytest.mark.parametrize(
    ("endings", "expected"),
    [
        ("pfp", [("1.0", "2.0", "newly fails"), ("2.0", "3.0", "newly passes")]),
        ("fgc", [("1.0", "2.0", "fails otherwise"), ("2.0", "3.0", "fails otherwise")]),
        ("pm", [("1.0", "2.0", "newly fails")]),
        ("pssf", [("1.0", "2.0", "no longer runs"), ("1.0", "4.0", "newly fails")]),
        ("p?f", [("1.0", "3.0", "newly fails")]),
        ("--f", [("2.0", "3.0", "new, and fails")]),
        ("p--", [("1.0", "2.0", "no longer runs")]),
        ("fs", [("1.0", "2.0", "no longer runs")]),
        *((endings, []) for endings in ("ff", "pf~", "?f", "sp", "-p", "mm", "-m")),
    ],
)
def test_a_test_is_compared_with_the_last_build_on_which_it_ran(endings, expected):
    assert differences({"t.py::a": endings}) == [(*each, "t.py::a") for each in expected]


def test_a_file_that_cannot_be_collected_fails_its_tests_and_is_no_row():
    rows = {"d/u.py::a": "p-p", "d/u.py::B::c[x::y]": "p-p", "d/u.py": "-f-"}
    tests = "d/u.py::a", "d/u.py::B::c[x::y]"
    assert differences(rows) == [("1.0", "2.0", "newly fails", *tests), ("2.0", "3.0", "newly passes", *tests)]


def test_a_file_whose_import_fails_at_exit_is_a_row_beside_its_tests():
    assert differences({"u.py::a": "pp", "u.py": "-e"}) == [("1.0", "2.0", "newly fails", "u.py")]


def test_steady_failures_are_those_that_nothing_else_names():
    shown = table({"t.py::a": "ff", "t.py::b": "pf", "t.py::c": "f~", "t.py::d": "ff", "t.py::e": "cc"})
    groups = steady_failures(shown, steps_of(shown))
    assert [[record.repro[-1] for record in group] for group in groups] == [["a", "d"], ["e"]]
