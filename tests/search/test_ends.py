import pytest

from harness.judge import judge_for, known_judge
from harness.model.judging import Judging
from harness.model.repros import Expectation, Repro
from harness.search.bisection import Search
from harness.search.ends import FLAKY_HUNT_RUNS, hunt
from harness.search.line import BadEndPasses, GoodEndFails, Limits, Line, NoAnswer, Point
from tests.support.lines import ending, failing_every, finish, play, search_of


@pytest.mark.parametrize(
    ("row", "kind", "message"),
    [
        ("AA", GoodEndFails, "number 0 also fails"),
        ("SA", NoAnswer, "number 0 fails in another way"),
        ("A.", BadEndPasses, "ran clean 61 times. The good end does fail: are the two swapped?"),
        (".?", NoAnswer, "number 1 gave no verdict, so it cannot be an end"),
    ],
)
def test_ends_that_are_not_as_claimed_stop_the_search(row, kind, message):
    with pytest.raises(NoAnswer) as stop:
        play(row, 0, 1)
    assert stop.type is kind and message in str(stop.value)


def test_a_good_end_that_fails_now_and_then_leaves_no_culprit():
    with pytest.raises(GoodEndFails, match="number 0 also fails in 1 of"):
        finish(search_of(range(2), 0, 1, assume_flaky=True), failing_every(12, 1))


@pytest.mark.parametrize(
    ("row", "message"), [(".....", "5 of 5 could run"), (".?.", "2 of 3 could run"), ("RR.", "does not reach the code")]
)
def test_a_line_with_no_failure_has_no_answer(row, message):
    with pytest.raises(NoAnswer, match=message):
        play(row)


def test_the_failure_that_a_header_describes_is_preferred_to_one_that_is_found_first():
    row, repro = ".SS..AA", Repro("bug", "bug.py", "", "", expectations=(Expectation(("toy",), ("segfault",)),))
    search = Search(Line([Point(letter, letter) for letter in row]), judge_for(), Limits(), known_judge(repro))
    assert finish(search, lambda position: ending(row[position])) == [(0, 1), (3, 2)]


def test_nothing_says_which_output_is_right_but_a_good_end():
    with pytest.raises(NoAnswer, match="Give a build that has it with --good"):
        play("..", bad=1, judge=judge_for(judging=Judging(same_output=True)))


def test_a_hunt_goes_in_waves_until_it_is_over():
    tried = []
    rounds = hunt([9, 0, 4, 6, 2], lambda: 4 in tried, 2)
    for current in rounds:
        tried.extend(current.requests)
    assert tried == [9, 0, 4, 6]


def test_a_flaky_hunt_repeats_each_position_until_it_fails():
    (current,) = hunt([3], lambda: False, 2, flaky=True)
    assert (current.requests[3].most, current.requests[3].until_failure) == (FLAKY_HUNT_RUNS, True)


def test_with_no_bound_a_crash_comes_before_a_newer_diagnostic():
    assert [(edge.good, edge.bad) for edge in play("..AA..PP").edges] == [(1, 2), (4, 3)]
    assert [(edge.good, edge.bad) for edge in play("......PP").edges] == [(5, 6), (None, 7)]
