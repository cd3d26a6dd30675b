"""The whole search, over plain integers."""

import pytest

from harness.judge import judge_for
from tests.support.lines import answer, ending, finish, positions_run, search_of


@pytest.mark.parametrize(
    ("good", "bad", "expected"),
    [
        (0, 60, [(36, 37)]),
        (99, 40, [(71, 70)]),
        (None, 50, [(36, 37), (71, 70)]),
        (10, None, [(36, 37), (71, 70)]),
        (None, None, [(36, 37), (71, 70)]),
    ],
)
def test_a_list_of_integers_is_bisected(good, bad, expected):
    search = search_of(range(100), good, bad)
    assert finish(search, lambda position: "fatal" if 37 <= position <= 70 else "clean") == expected
    assert [edge.newer for edge in search.result.edges] == [good > bad for good, bad in expected]
    assert len(positions_run(search)) < 30


def test_the_judge_decides_which_failures_are_the_bug():
    search = search_of(range(10), 0, 9, judge_for("segfault"))
    outcomes = ["clean"] * 4 + ["hang"] * 2 + ["segfault"] * 4
    finish(search, lambda position: outcomes[position])
    assert [(edge.good, edge.bad, edge.untested) for edge in search.result.edges] == [(3, 6, (4, 5))]


def test_every_round_and_the_final_pair_are_foreseen():
    search, expected, pairs = search_of(range(64), 0, 63), {0, 63}, []
    for current in search.rounds():
        ahead = search.outlook(current)
        pairs += ahead.pairs
        assert ahead.pairs or current.requests.keys() <= expected
        expected = set(ahead.positions)
        answer(search, current, lambda n: "fatal" if n >= 23 else "clean")
    assert pairs == [(22, 23)]


def test_a_search_that_finds_no_good_build_gives_up():
    row = "V" * 200 + "".join("AB"[position // 50 % 2] for position in range(600)) + "V" * 200
    search = search_of(range(len(row)), bad=500)
    edges = finish(search, lambda position: ending(row[position], str(position)))
    assert search.result.gave_up and [good for good, _ in edges] == [None, None]
    assert len(positions_run(search)) <= 41
