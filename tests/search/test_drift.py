import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.lines import finish, play, positions_run, search_of
from tests.support.records import record


def edges(row, good, bad):
    return [(edge.good, edge.bad) for edge in play(row, good, bad).edges]


@pytest.mark.parametrize(
    ("row", "edge"),
    [
        *((f"..{old * 3}..{new * 2}", (6, 7)) for old, new in ("AB", "12", "fg", "xy", "SA")),
        (".AA.AAAAB", (3, 4)),
        ("...ASAASS", (2, 3)),
        ("..1212122", (1, 2)),
        (".1?2", (0, 1)),
        (".A?B", (0, 3)),
        ("...TTTDDD", (2, 6)),
        (".xxAA", (0, 3)),
    ],
)
def test_the_edge_is_the_bad_ends_own(row, edge):
    assert edges(row, 0, len(row) - 1) == [edge]
    last = len(row) - 1
    assert edges(row[::-1], last, 0) == [(last - edge[0], last - edge[1])]


@pytest.mark.parametrize(
    ("row", "expected"),
    [(".SSRR", [(0, 1), (None, 2)]), ("PSSPP", [(None, 1), (3, 2)]), ("RSS..", [(None, 1), (3, 2)])],
)
def test_a_refusal_is_never_good_and_a_later_diagnostic_is(row, expected):
    assert edges(row, None, 2) == expected


def test_a_refusal_can_be_the_regression():
    assert edges("..RRR", 0, 4) == [(1, 2)]
    assert edges("..RRR", 0, None)[0] == (1, 2)


@given(st.text("AS.", max_size=14))
def test_no_good_position_lies_between_an_edge_and_a_bad_end_that_fails_in_its_own_way(middle):
    row = f".{middle}B"
    assert edges(row, 0, len(row) - 1) == [(row.rindex("."), row.rindex(".") + 1)]


def test_a_message_that_never_repeats_costs_a_bounded_number_of_runs():
    search = search_of(range(1000), 0, 999)
    assert finish(search, lambda n: record("1", "fatal", detail=f"pid {n}") if n > 99 else "clean") == [(99, 100)]
    assert len(positions_run(search)) < 32
