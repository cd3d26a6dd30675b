import pytest

from harness.search.line import NoAnswer, Point
from tests.support.lines import finish, search_of

# 1.2.2 is a backport: it came out after 1.3.0 and 1.3.1.
VERSIONS = ["1.2.0", "1.2.1", "1.2.2", "1.3.0", "1.3.1", "1.3.2"]
POINTS = [Point(each, each, preceded_by=frozenset({3, 4} if each == "1.2.2" else ())) for each in VERSIONS]


def edges(failing, good, bad):
    search = search_of(POINTS, VERSIONS.index(good) if good else None, VERSIONS.index(bad))
    found = finish(search, lambda position: "fatal" if VERSIONS[position] in failing else "clean")
    return [(None if good is None else VERSIONS[good], VERSIONS[bad]) for good, bad in found]


@pytest.mark.parametrize(
    ("failing", "good", "bad", "expected"),
    [
        (["1.2.2", "1.3.2"], None, "1.2.2", [("1.2.1", "1.2.2"), (None, "1.3.2")]),
        (["1.2.0", "1.2.1", "1.2.2"], "1.3.2", "1.2.0", [("1.3.0", "1.2.2")]),
        (["1.2.1", "1.3.0", "1.3.1"], "1.2.0", "1.3.1", [("1.2.0", "1.2.1")]),
        (["1.3.0", "1.3.1"], "1.2.0", "1.3.1", [("1.2.2", "1.3.0")]),
    ],
    ids=["bug backported", "fix not backported", "fix backported", "bug not backported"],
)
def test_a_backport_makes_no_false_edge(failing, good, bad, expected):
    assert edges(failing, good, bad) == expected


def test_an_earlier_release_that_was_given_as_good_is_not_the_fix_of_a_backport():
    with pytest.raises(NoAnswer, match="so it is not the fix"):
        edges(["1.2.2"], "1.3.1", "1.2.2")


def test_tied_positions_at_an_edge_are_all_run_and_ordered_by_outcome():
    points = [Point(str(number), "", tie) for number, tie in enumerate([None, "a", "a", "a", None])]
    search = search_of(points, 0, 4)
    assert finish(search, lambda position: "fatal" if position in (1, 4) else "clean") == [(3, 1)]
    assert search.result.ordering.positions == [0, 2, 3, 1, 4]
