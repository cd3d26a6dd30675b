"""The short budget."""

import pytest

from harness.judge.hangs import short_budget, spins
from tests.support.lines import ending
from tests.support.records import record


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0.02, 2), (0.33, 2), (0.34, 3), (1, 4), (1.3, 6), (2, 8), (4.9, 16), (8, 30)]
)
def test_it_is_the_next_step_past_three_times_the_run(seconds, expected):
    assert short_budget(30, [record("1", "clean", timings=(seconds,))]) == expected


def test_the_slowest_build_counts_by_its_quickest_run():
    quick, slow = record("1", "clean", timings=(0.1,)), record("2", "clean", timings=(9.0, 0.9), seconds=9.0)
    assert short_budget(30, [quick, None, slow]) == 4


def test_a_failure_that_ended_is_timed_too():
    assert short_budget(30, [record("1", "error", seconds=2.0)]) == 8


def test_with_no_run_that_ended_it_is_the_whole_budget():
    assert short_budget(30, [ending("T", seconds=30.0), ending("D", seconds=1.0), ending("?"), None]) == 30


def test_a_deadlock_does_not_spin():
    assert [spins(ending(letter)) for letter in "TD."] == [True, False, False]
