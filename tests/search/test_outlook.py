from harness.search import outlook
from tests.support.lines import answer, search_of


def test_every_round_and_the_final_pair_are_foreseen():
    search, expected, pairs = search_of(range(64), 0, 63), {0, 63}, []
    for current in search.rounds():
        ahead = outlook.after(search, current)
        pairs += ahead.pairs
        assert ahead.pairs or current.requests.keys() <= expected
        expected = set(ahead.positions)
        answer(search, current, lambda n: "fatal" if n >= 23 else "clean")
    assert pairs == [(22, 23)]
