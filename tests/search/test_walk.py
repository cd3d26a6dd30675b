"""The pure search, against simulated histories."""

import random
from math import ceil, log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.search.positions import Tally
from harness.search.walk import Walk


def play(walk, rates, rng=None):
    """`rates` are each build's chance to fail, or None for one that gives no answer."""
    rng = rng or random.Random(0)
    tallies = [Tally()] * len(rates)
    tallies[walk.anchor] = Tally(fails=1)
    if not walk.outward:
        tallies[walk.end] = Tally(passes=1)
    while probe := walk.choose(tallies):
        assert probe.runs > 0
        assert tallies[probe.index].passes < 1000, "the search is stuck"
        for _ in range(probe.runs):
            rate = rates[probe.index]
            seen = Tally(skips=1) if rate is None else Tally(fails=1) if rng.random() < rate else Tally(passes=1)
            tallies[probe.index] += seen
            if not seen.passes:
                break
    return walk.conclude(tallies), tallies


@given(st.integers(2, 1000), st.data(), st.booleans())
def test_a_plain_search_is_exact_and_logarithmic(size, data, finds_fix):
    first_bad = data.draw(st.integers(1, size - 1))
    rates = [0] * first_bad + [1] * (size - first_bad)
    edge, tallies = play(Walk(0, size - 1), rates[::-1]) if finds_fix else play(Walk(size - 1, 0), rates)
    assert (edge.good, edge.bad) == (
        (size - first_bad, size - first_bad - 1) if finds_fix else (first_bad - 1, first_bad)
    )
    assert (edge.untested, edge.confidence) == ((), None)
    assert sum(not tally.untried for tally in tallies) <= ceil(log2(size)) + 2


@given(st.lists(st.sampled_from([0, 1, None]), max_size=60))
def test_any_answer_is_a_good_and_a_bad_build_with_only_skips_between(middle):
    rates = [0, *middle, 1]
    edge, _ = play(Walk(len(rates) - 1, 0), rates)
    assert (rates[edge.good], rates[edge.bad]) == (0, 1)
    assert edge.untested == tuple(range(edge.good + 1, edge.bad))
    assert all(rates[index] is None for index in edge.untested)


@given(st.integers(0, 40), st.integers(1, 40), st.integers(0, 40), st.data())
def test_an_outward_search_finds_both_edges_or_calls_them_open(before, width, after, data):
    rates = [0] * before + [1] * width + [0] * after
    anchor = before + data.draw(st.integers(0, width - 1))
    older, newer = (play(Walk(anchor, end, outward=True), rates)[0] for end in (0, len(rates) - 1))
    assert (older.good, older.bad) == (before - 1 if before else None, before)
    assert (newer.good, newer.bad) == (before + width if after else None, before + width - 1)


@given(st.lists(st.sampled_from([0, 1, None]), max_size=60), st.sampled_from([None, 0.95]))
def test_an_outward_search_never_claims_what_is_not_so(history, confidence):
    rates = [*history, 1]
    edge, tallies = play(Walk(len(history), 0, outward=True, confidence=confidence), rates)
    assert rates[edge.bad] == 1
    if edge.good is None:
        assert not any(tally.good for tally in tallies)
        assert edge.untested == tuple(range(edge.bad))
    else:
        assert rates[edge.good] == 0
        assert all(rates[index] is None for index in range(edge.good + 1, edge.bad))


def test_a_good_build_between_the_bug_and_builds_that_cannot_answer_is_found():
    edge, _ = play(Walk(40, 0, outward=True), [None] * 20 + [0] + [1] * 20)
    assert (edge.good, edge.bad) == (20, 21)


def test_a_flaky_search_does_not_dwell_on_a_build_that_cannot_tell_more():
    tallies = [Tally(passes=500), *[Tally(skips=1)] * 200, Tally(passes=1), Tally(fails=1, passes=19)]
    assert Walk(202, 0, confidence=0.95).choose(tallies).index == 201


def test_an_outward_search_stops_at_its_own_window():
    tallies = [Tally(fails=1), Tally(), Tally(passes=1), Tally(fails=1)]
    edge = Walk(3, 0, outward=True).conclude(tallies)
    assert (edge.good, edge.bad) == (2, 3)


RATES = {
    "5 to 100%": lambda rng: rng.uniform(0.05, 1),
    "5 to 10%": lambda rng: rng.uniform(0.05, 0.1),
    "5 or 100%": lambda rng: rng.choice([0.05, 1]),
}


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("outward", [False, True])
def test_answers_claimed_at_95_percent_hold_that_often(rate, outward):
    rng = random.Random(f"{rate} {outward}")
    right, trials = 0, 150
    for trial in range(trials):
        size = 1000 if trial < 3 else round(3 * 333 ** rng.random())
        first_bad = rng.randrange(1, size)
        rates = [None if rng.random() < 0.2 else RATES[rate](rng) * (n >= first_bad) for n in range(size)]
        rates[0], rates[-1] = 0, RATES[rate](rng)
        edge, _ = play(Walk(size - 1, 0, outward, confidence=0.95), rates, rng)
        assert edge.confidence >= 0.95
        right += edge.good < first_bad <= edge.bad
    print(f"right in {right} of {trials}")
    assert right >= 0.95 * trials
