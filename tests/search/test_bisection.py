"""The search and its criterion over plain integers."""

import pytest

from harness.search import criteria
from harness.search.trail import NoAnswer
from tests.support.lines import finish, search_of


@pytest.mark.parametrize(
    ("good", "bad", "expected"), [(0, 60, [(36, 37)]), (99, 40, [(71, 70)]), (None, None, [(36, 37), (71, 70)])]
)
def test_a_list_of_integers_is_bisected(good, bad, expected):
    numbers = list(range(100))
    search = search_of(numbers, good, bad)
    finish(search, lambda position: "fatal" if 37 <= numbers[position] <= 70 else "clean")
    assert [(edge.good, edge.bad) for edge in search.edges] == expected
    assert sum(bool(records) for records in search.trail.records.values()) < 30


def test_the_criterion_decides_which_failures_are_the_bug():
    search = search_of(range(10), 0, 9, criteria.asked("segfault"))
    finish(search, lambda n: "clean" if n < 4 else "hang" if n < 6 else "segfault")
    assert [(edge.good, edge.bad, edge.untested) for edge in search.edges] == [(3, 6, (4, 5))]


def test_a_line_with_no_failure_has_no_answer():
    with pytest.raises(NoAnswer, match="5 of 5 could run"):
        finish(search_of(range(5)), lambda _: "clean")
