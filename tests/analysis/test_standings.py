import pytest

from tests.support.findings import finding
from tests.support.records import record


def states(found):
    """The first letter of each state, as a capital if it was measured."""
    return "".join(each.state[0].upper() if each.measured else each.state[0] for each in found.standings)


@pytest.mark.parametrize(("row", "expected"), [(". .H H ", "CcCBbBu"), ("H .", "BuC"), ("E E?", "OuOu")])
def test_only_a_build_between_two_like_answers_is_inferred(row, expected):
    assert states(finding(row)) == expected


def test_a_diagnostic_is_a_pass_only_after_the_crash():
    assert states(finding(" H ", *(record(version, "error", diagnostic=True) for version in "13"))) == "OBC"


def test_one_pass_of_a_flaky_bug_is_luck():
    _, passed = finding(" .", record("1", "hang", counts={"hang": 1, "clean": 1})).standings
    assert (passed.state, passed.lucky, passed.passes, len(passed.clean_runs)) == ("unknown", True, (), 1)


def test_a_clean_build_is_decided_by_its_passes_though_it_fails_otherwise():
    _, clean = finding("H.", record("2", "error", "3.13.0")).standings
    assert [run.outcome for run in clean.deciding] == ["clean"]
