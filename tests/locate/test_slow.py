from types import SimpleNamespace

import pytest

from harness.locate.slow import slow_pass
from harness.model.families import NO_FAMILY
from harness.model.records import Evidence
from harness.model.repros import Repro
from harness.model.steps import read_steps
from tests.support.records import record

STEPS = read_steps(Repro("a", "a.mlir", "", "", command=("toy-opt", "%s"), form="lit"), NO_FAMILY)


def slow(
    before, after, *, more_seconds, stopped=None, load=1, outcome="clean", budgets=None, took=1, plain=20, **fields
):
    """The good build `took` so long to be timed. `budgets` gains those that the bad one is given."""

    def tools(seconds, run, budgets):
        def time(_steps, _step, times, budget):
            budgets.append(budget)
            times.seconds.update(seconds)
            times.running.extend(list(seconds)[-1:])
            return run

        cell = SimpleNamespace(build="toy 1.0", repro=STEPS.repro, budget=30)
        printouts = SimpleNamespace(once=lambda _key, _kind, make: make(None))
        return SimpleNamespace(cell=cell, time=time, for_a_module=tuple, printouts=printouts)

    bad = tools(after, Evidence(stopped=stopped, seconds=load, quiet_seconds=1), [] if budgets is None else budgets)
    good = tools(before, Evidence(seconds=took, quiet_seconds=took), [])
    failure, passing = (
        record("2.0", outcome, seconds=20 + more_seconds, **fields),
        record("1.0", "clean", seconds=plain),
    )
    return slow_pass(STEPS, bad, good, failure, passing, lambda _: None)


def test_it_is_the_pass_that_grew_and_not_the_one_that_takes_longest():
    location = slow({"link": 15, "fold": 1}, {"link": 15, "fold": 9}, more_seconds=8)
    assert (location.passes, location.effect) == (("fold",), "slow")


def test_no_pass_is_named_if_all_grew_alike():
    location = slow(dict.fromkeys("abc", 1), dict.fromkeys("abc", 4), more_seconds=9)
    assert location.passes == () and "spread" in location.why_no_pass


def test_time_that_is_not_the_compilers_is_left_to_hand_overs():
    assert slow({"fold": 1}, {"fold": 2}, more_seconds=9) is None


def test_a_busy_machine_makes_no_pass_slow():
    assert slow({"fold": 2}, {"fold": 12}, more_seconds=9, load=6) is None


def test_a_compilation_that_was_stopped_is_never_left_to_hand_overs():
    assert slow({"fold": 1, "link": 15}, {"fold": 6}, more_seconds=99, stopped="budget").passes == ("fold",)


def test_a_hang_is_never_put_down_to_a_pass_that_ended():
    hang = {"more_seconds": 99, "stopped": "budget", "outcome": "hang"}
    assert slow({}, {"fold": 9, "link": 1}, **hang).passes == ()
    assert slow({}, {"fold": 1, "link": 9}, **hang).passes == ("link",)


@pytest.mark.parametrize(
    ("after", "examined", "wanted"),
    [
        ({"fold": 9, "link": 1}, True, [4]),
        ({"fold": 1, "link": 9}, True, [4, 60]),
        ({"fold": 9, "link": 1}, False, [60]),
    ],
)
def test_a_spin_is_timed_briefly_but_a_pass_is_named_only_after_the_whole_wait(after, examined, wanted):
    budgets, spin = [], {"more_seconds": 99, "stopped": "budget", "outcome": "hang", "proof": "budget"}
    slow({}, after, budgets=budgets, examined=examined, **spin)
    assert budgets == wanted


def test_the_time_that_printing_takes_is_not_multiplied():
    budgets = []
    spin = {"more_seconds": 99, "stopped": "budget", "outcome": "hang", "proof": "budget", "examined": True}
    slow({}, {"fold": 9, "link": 1}, budgets=budgets, took=12, plain=2, **spin)
    assert budgets == [12 + 8]
