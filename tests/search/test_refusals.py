"""Builds that need not be run, since those on both sides refuse the repro."""

import pytest

from harness.search.refusals import between_refusals, next_in_turn, refusals_in, still_to_run
from tests.support.lines import ending, play


def runs_of(result):
    return sum(map(result.trail.has_run, range(len(result.trail.points))))


def test_a_stretch_takes_three_alike_and_a_build_that_accepts():
    assert between_refusals({0: "a", 3: "a", 5: "a", 7: None}) == {1, 2, 4}
    assert between_refusals({0: "a", 5: "a", 7: None}) == set()
    assert between_refusals({0: "a", 3: "b", 5: "a", 7: None}) == set()
    assert between_refusals({0: "a", 3: "a", 5: "a"}) == set()


@pytest.mark.parametrize(
    ("row", "good", "bad", "expected"),
    [
        ("." * 5 + "R" * 60 + "A" * 5, 0, 69, [(4, 65)]),
        ("." * 5 + "R" * 30 + "." + "Q" * 29 + "A" * 5, 0, 69, [(35, 65)]),
        ("R" * 60 + ".AA.", None, 62, [(60, 61), (63, 62)]),
        ("R" * 60 + "AAA.", None, 62, [(None, 60), (63, 62)]),
        ("B" + "R" * 60 + "AA.", None, 62, [(None, 61), (63, 62)]),
    ],
)
def test_both_edges_of_a_stretch_are_found_by_halving(row, good, bad, expected):
    sparing, thorough = play(row, good, bad, spares_refusals=True), play(row, good, bad)
    assert [(edge.good, edge.bad) for edge in sparing.edges] == expected
    assert sparing.edges == thorough.edges
    assert runs_of(sparing) <= min(22, runs_of(thorough))


def test_what_was_spared_is_untested_and_says_why():
    result = play("." + "R" * 30 + "A", 0, 31, spares_refusals=True)
    (edge,) = result.edges
    spared = next(at for at in edge.untested if not result.trail.has_run(at))
    assert edge.untested == tuple(range(1, 31))
    assert result.trail.why_untested(spared) == "not tried, as builds on both sides refuse the repro"


def test_a_flag_that_came_and_went_is_found_between_its_refusals():
    result = play("R" * 4 + ".A." + "R" * 33, spares_refusals=True)
    assert [(edge.good, edge.bad) for edge in result.edges] == [(4, 5), (6, 5)]


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(
    ("row", "most"), [("R" * 40 + "." * 3, 16), (".." + "R" * 40, 12), ("R" * 9 + "." + "R" * 30, 40)]
)
def test_a_sweep_runs_every_build_that_accepts(row, most, width):
    records = {}
    while waiting := still_to_run(len(row), records):
        records |= {at: ending(row[at]) for at in next_in_turn(waiting, refusals_in(records), width)}
    assert {at for at, letter in enumerate(row) if letter == "."} <= records.keys()
    assert len(records) <= most
