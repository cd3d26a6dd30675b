"""A search for a hang that spins."""

import random

import pytest

from harness.judge import judge_for
from tests.support.lines import answer, ending, search_of

BUDGET = 30


def search_for(seconds, good=None, bad=None, judge=None):
    """Each build takes so long, and hangs if that is past the budget. Gives the result, and who had all of that."""
    search, in_full = search_of(range(len(seconds)), good, bad, judge, budget=BUDGET), []

    def run(position):
        if seconds[position] > BUDGET:
            return ending("T", str(position), seconds=BUDGET)
        return ending(".", str(position), seconds=seconds[position])

    for current in search.rounds():
        in_full += [at for at in current.requests if seconds[at] > BUDGET and at not in current.short_budgets]
        answer(search, current, run)
    return search.result, in_full


def edges_of(result):
    return [(edge.good, edge.bad) for edge in result.edges]


def test_only_the_ends_and_the_edge_have_the_whole_budget():
    result, in_full = search_for([0.5] * 10 + [99] * 54, 0, 63)
    assert (edges_of(result), in_full) == ([(9, 10)], [63, 10])
    assert result.trail.failure(10).outcome == "hang"
    assert [at for at in range(64) if result.trail.tally(at).bad] == [10, 63]  # no guess outlives the search


def test_a_slow_build_that_ends_is_not_the_edge():
    result, _ = search_for([0.5] * 10 + [20] * 30 + [99] * 24, 0, 63)
    assert edges_of(result) == [(39, 40)]


def test_an_open_edge_has_the_whole_budget_too():
    result, in_full = search_for([99] * 20 + [0.5] * 2, bad=19)
    assert edges_of(result) == [(None, 0), (20, 19)]
    assert 0 in in_full and len(in_full) <= 4


def test_a_pattern_must_be_seen_so_nothing_is_guessed():
    result, _ = search_for([0.5] * 3 + [99] * 13, 0, 15, judge_for("some hang"))
    assert edges_of(result) == [(2, 3)] and not result.trail.stopped_early


@pytest.mark.parametrize("seed", range(5))
def test_the_edge_is_exact_however_the_good_builds_vary(seed):
    chance = random.Random(seed)
    for _ in range(10):
        first = chance.randrange(1, 20)
        seconds = [chance.choice([0.1, 0.1, 3, 12, 29]) for _ in range(first)] + [99] * (20 - first)
        result, in_full = search_for(seconds, 0, 19)
        assert edges_of(result) == [(first - 1, first)] and first in in_full


@pytest.mark.parametrize("bad", range(3, 12))
def test_both_edges_have_the_whole_budget_side_by_side(bad):
    seconds = [0.5] * 2 + [99] * 11 + [0.5] * 2
    search, rounds = search_of(range(len(seconds)), bad=bad, budget=BUDGET), []
    search.trail.add(14, [ending(".", "14", seconds=0.5)])
    for current in search.rounds():
        rounds.append([at for at in current.requests if seconds[at] > BUDGET and at not in current.short_budgets])
        answer(search, current, lambda at: ending("T" if seconds[at] > BUDGET else ".", str(at), seconds=seconds[at]))
    assert list(filter(None, rounds)) == [[bad], [2, 12]]
