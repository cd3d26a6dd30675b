from harness.history.ancestry import Ancestry
from harness.history.crossing import Span, cross, overlapping

LINE = Ancestry({str(n): [str(n - 1)] if n else [] for n in reversed(range(10))})


def test_a_pin_that_did_not_move_or_moved_back_clashes_alone():
    for still in (Span(1, "4", "4"), Span(1, "5", "3")):
        assert cross(LINE, [Span(0, "1", "8"), still]).clash == (still,)


def test_of_equal_pins_the_exact_one_bounds_the_range():
    crossed = cross(LINE, [Span(0, "2", "6", exact=False), Span(1, "2", "6"), Span(2, "1", "9")])
    assert (crossed.lower.key, crossed.upper.key, crossed.commits) == (1, 1, set("3456"))


def test_a_bug_that_came_twice_is_crossed_window_by_window():
    spans = [Span(0, "6", "8"), Span(1, "1", "3"), Span(2, "7", "9"), Span(3, "0", "2")]
    assert [[span.key for span in group] for group in overlapping(LINE, spans)] == [[1, 3], [0, 2]]
