import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reduce.choosing import PassRunner
from harness.reduce.lines import reduce_lines
from harness.reduce.problem import OutOfTime
from tests.support.reducing import Oracle, problem_of

LINES = [f"line {number}\n" for number in range(40)]


def has(numbers):
    return lambda text: all(LINES[number] in text for number in numbers)


@settings(max_examples=30)
@given(st.sets(st.integers(0, 39), min_size=1, max_size=4), st.sets(st.integers(0, 39), max_size=3), st.integers(1, 4))
def test_just_what_the_two_builds_need_is_left_and_no_text_is_run_twice(for_bad, for_good, jobs):
    oracle, kept = Oracle(has(for_bad), has(for_good)), []
    problem, file = problem_of("".join(LINES), oracle, jobs=jobs, on_best=kept.append)
    problem.attempt(lambda: reduce_lines(file, PassRunner()))
    assert problem.best.files["f"] == "".join(LINES[number] for number in sorted(for_bad | for_good))
    assert len(set(oracle.bad)) == len(oracle.bad) and len(set(oracle.good)) == len(oracle.good)
    assert all(
        has(for_bad | for_good)(candidate.files["f"]) and candidate.files["f"] in oracle.good for candidate in kept
    )


def test_a_good_build_that_never_objects_is_seldom_asked():
    oracle = Oracle(has({3}))
    problem, file = problem_of("".join(LINES), oracle)
    problem.attempt(lambda: [file.first(["".join(LINES[:end])]) for end in range(39, 27, -1)])
    assert (len(oracle.bad), len(oracle.good), problem.best.lines) == (12, 3, 28)


def test_the_steps_before_the_deadline_are_checked_and_kept(monkeypatch):
    oracle = Oracle(has({3}))
    clock = iter([0, 99])
    monkeypatch.setattr("harness.reduce.problem.time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    problem, file = problem_of("".join(LINES), oracle, deadline=10)
    with pytest.raises(OutOfTime):
        problem.attempt(lambda: [file.first(["".join(LINES[:end])]) for end in (20, 10)])
    assert problem.best.lines == 20 and oracle.good == oracle.bad


def test_candidates_run_side_by_side_and_the_first_that_holds_is_taken():
    both = threading.Barrier(2, timeout=60)
    _, file = problem_of("a\nb\n", Oracle(lambda _: both.wait() >= 0), jobs=2)
    taken = file.first([None, "a\n", "b\n"])
    assert (taken.position, taken.beyond, file.text) == (1, {2: True}, "a\n")
