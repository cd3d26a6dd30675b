import pytest

from harness.model.judging import Judging
from harness.model.repros import Expectation, Repro
from harness.search import criteria
from tests.support.records import record

HEADER = (Expectation(("toy",), ("hang",), phase="exit"), Expectation(("toy",), ("error",), unrelated=True))


@pytest.mark.parametrize(
    ("seen", "meaning"),
    [
        (record("1", "hang", phase="exit"), "bad"),
        (record("1", "hang"), "skipped"),
        (record("1", "error"), "skipped"),
        (record("1", "clean"), "good"),
    ],
)
def test_a_header_says_which_failure_is_the_bug(seen, meaning):
    assert criteria.known(Repro("bug", "bug.py", "", "", expectations=HEADER)).judge(seen).meaning == meaning


def test_with_no_header_an_error_is_the_bug_only_where_nothing_crashes():
    repro, error = Repro("bug", "bug.py", "", ""), record("1", "error")
    assert criteria.known(repro, [error]).shows_bug(error)
    assert not criteria.known(repro, [error, record("2", "fatal")]).shows_bug(error)


@pytest.mark.parametrize(
    ("seen", "meaning"),
    [
        (record("1", "clean", stdout="right"), "good"),
        (record("1", "clean", stdout="garbage"), "bad"),
        (record("1", "segfault"), "bad"),
        (record("1", "fatal"), "skipped"),
    ],
)
def test_a_bug_that_exits_0_may_also_fail_as_its_header_says(seen, meaning):
    header = {"expectations": (Expectation(("toy",), ("clean", "segfault")),), "judging": Judging(good_if="right")}
    assert criteria.known(Repro("bug", "bug.py", "", "", **header)).judge(seen).meaning == meaning
