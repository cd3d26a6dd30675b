from harness.search.narrow import CONFIRMATIONS
from tests.support.lines import answer, failing_every, finish, play, positions_run, search_of


def test_a_flaky_bug_is_noticed_and_answered_with_a_confidence():
    search = search_of(range(5), 0, 4)
    assert finish(search, failing_every(0, 0, 15, 9, 3)) == [(1, 2)]
    assert search.result.flaky and search.result.edges[0].confidence >= 0.99


def test_a_rare_failure_beside_a_steady_one_is_caught_by_sampling():
    assert finish(search_of(range(3), 0, 2, confidence=0.8), failing_every(0, 10, 1)) == [(0, 1)]


def test_only_the_two_sides_of_an_edge_are_confirmed():
    trail = play("....AAAAA", 0, 8).trail
    assert [position for position in range(9) if trail.real_runs(position) >= CONFIRMATIONS] == [3, 4]


def test_a_suspect_that_is_guilty_takes_two_runs():
    search = search_of(range(100), 0, 99, suspects=[73])
    assert finish(search, lambda position: "fatal" if position >= 73 else "clean") == [(72, 73)]
    assert positions_run(search) == [0, 72, 73, 99]


def test_a_hang_that_spins_is_run_no_more_once_three_runs_have_shown_it():
    found = play("..TTT..", bad=3)
    assert [found.trail.real_runs(position) for position in (2, 3, 4)] == [1, 1, 1]
    assert found.trail.real_runs(1) >= 3


def test_a_spare_core_looks_further_out_and_finds_the_same_edge():
    def rounds_and_edges(**limits):
        search, rounds = search_of(range(64), bad=63, width=2, **limits), 0
        for current in search.rounds():
            rounds += "Looking beyond" in current.remark
            answer(search, current, lambda position: "fatal" if position >= 5 else "clean")
        return rounds, search.result.edges

    (plain, edges), (ahead, same) = rounds_and_edges(), rounds_and_edges(looks_ahead=True)
    assert (plain, ahead) == (7, 4) and edges == same
