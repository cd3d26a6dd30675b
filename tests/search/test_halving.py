from harness.search import halving
from harness.search.positions import Edge, Tally

GOOD, BAD, SKIPPED, UNTRIED = Tally(passes=1), Tally(fails=1), Tally(skips=1), Tally()


def test_halving_goes_round_a_skip_and_ends_when_only_skips_are_left():
    assert halving.choose([GOOD, UNTRIED, SKIPPED, UNTRIED, BAD]).index == 1
    assert halving.choose([GOOD, SKIPPED, BAD]) is None
    assert halving.edge([GOOD, SKIPPED, BAD]) == Edge(0, 2, (1,))


def test_confidence_grows_with_the_passes_beside_the_edge():
    few, many = (halving.edge([Tally(passes=n), BAD], flaky=True).confidence for n in (10, 90))
    assert few < 0.7 and many > 0.99


def test_after_the_suspects_the_longest_untried_stretch_is_halved():
    edge, untried = Edge(0, 10, tuple(range(1, 10))), {1, 2, 5, 6, 7, 8, 9}
    assert [halving.choose_by_suspects(edge, untried, suspects) for suspects in ([2], [3], [4])] == [2, 2, 7]
