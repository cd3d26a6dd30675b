import pytest

from tests.support.bisecting import bisect_row, made_up_session
from tests.support.lines import ending

WINDOW = "...AAA.."
BOTH_EDGES = [("3.0", "4.0"), ("7.0", "6.0")]


@pytest.mark.parametrize(
    ("good", "bad", "expected"),
    [
        ("1.0", "6.0", BOTH_EDGES[:1]),
        ("8.0", "4.0", BOTH_EDGES[1:]),
        (None, "5.0", BOTH_EDGES),
        ("2.0", None, BOTH_EDGES),
        (None, None, BOTH_EDGES),
    ],
)
def test_each_way_of_asking(good, bad, expected):
    conclusion, bisector = bisect_row(WINDOW, good, bad)
    changes = [each.change for each in conclusion.found_changes]
    assert [(change.good, change.bad) for change in changes] == expected
    for change in changes:
        assert (change.untested, change.confidence) == ((), None)
        assert "assuming determinism" in change.sentence
        for version in (change.good, change.bad):
            assert sum(probe.runs for probe in bisector.probes if probe.version == version) >= 3


def test_a_search_starts_from_stored_results_but_confirms_with_real_runs():
    stored = [ending(letter, f"{number}.0", cached=True) for number, letter in enumerate(WINDOW, 1)]
    _, bisector = bisect_row(WINDOW, "1.0", "6.0", stored=stored)
    assert {probe.version for probe in bisector.probes if not probe.filing.cached} == {"3.0", "4.0"}
    assert [step.version for step in bisector.steps if step.cached] == ["1.0", "2.0", "5.0", "6.0"]


def test_a_later_search_adds_its_own_steps_after_the_first():
    conclusion, bisector = bisect_row(".A", "1.0", "2.0")
    bisector.search(conclusion.axis)
    assert [(step.position, step.taken_as) for step in bisector.steps] == list(enumerate(["good", "bad"] * 2))


@pytest.mark.parametrize(("is_built", "first_round"), [(False, ["1.0", "5.0"]), (True, ["1.0", "5.0", "3.0"])])
def test_the_first_step_runs_beside_the_ends_if_it_installs_nothing(monkeypatch, is_built, first_round):
    rounds = []

    def noting(run, stored):
        session = made_up_session(run, stored)
        run_all = session.local.run

        def run_round(requests, reuse):
            rounds.append([cell.build.version for cell, _ in requests])
            return run_all(requests, reuse)

        session.local.jobs, session.local.run, session.backends.is_built = 2, run_round, lambda _: is_built
        return session

    monkeypatch.setattr("tests.support.bisecting.made_up_session", noting)
    _, bisector = bisect_row("..AAA", "1.0", "5.0")
    assert rounds[0] == first_round
    assert [step.version for step in bisector.steps] == ["1.0", "5.0", "3.0", "2.0"]
