"""Against a model of pytest, in which a test is a function of the names of those that ran before it."""

from itertools import count

import pytest

from harness.model.records import Verdict
from harness.probe.journal import PASSED, Ending, Process
from harness.runner import sharing
from harness.runner.sharing import Sharing

ERROR, CRASH = Ending(Verdict("error", "body", exception="ValueError")), Ending(Verdict("segfault", "body"))
AT_EXIT = Ending(Verdict("hang", "exit"))


class Model:
    def __init__(self, names, at_exit=lambda ran: False, **tests):
        self.tests = {name: tests.get(name, lambda ran: PASSED) for name in names}
        self.at_exit, self.runs = at_exit, []

    def run(self, selection, want_stack):
        items = selection.items or [f"t.py::{name}" for name in self.tests]
        process, ran = Process(["t.py"], [item for item in items if "::" in item]), []
        self.runs.append(ran)
        for test in process.collected:
            name = test.removeprefix("t.py::")
            process.endings[test] = self.tests[name](ran)
            ran.append(name)
            if process.endings[test] is CRASH:
                process.died_in = test
                return process
        process.at_exit = AT_EXIT if self.at_exit(ran) else None
        return process

    def results(self, wanted=None, **how):
        """Of each test that does not simply pass: its distinct outcomes, and what it needs."""
        results = Sharing("tests", self.run, 1).results(wanted and [f"t.py::{name}" for name in wanted], **how)
        told = {
            test.removeprefix("t.py::"): (
                "/".join(sorted({ending.verdict.outcome for ending in result.endings})),
                *(item.removeprefix("t.py::") for item in result.after),
            )
            for test, result in results.items()
        }
        assert told.keys() >= set(wanted or self.tests)
        return {name: how for name, how in told.items() if how != ("clean",)}


def after(*needed, then=ERROR, otherwise=PASSED):
    return lambda ran: then if set(needed) <= set(ran) else otherwise


def test_a_passing_suite_is_one_process():
    model = Model("abcdef")
    assert model.results() == {} and len(model.runs) == 1


def test_crashes_hide_no_failure_and_no_failure_at_exit():
    model = Model("abcdef", lambda ran: "a" in ran, b=after(then=CRASH), d=after(then=CRASH), e=after())
    assert model.results() == {"a": ("hang",), "b": ("segfault",), "d": ("segfault",), "e": ("error",)}


@pytest.mark.parametrize("ending", [ERROR, CRASH])
def test_a_failure_is_traced_to_the_tests_that_it_needs(ending):
    assert Model("abcdefg", f=after("a", "d", then=ending)).results() == {"f": (ending.verdict.outcome, "a", "d")}


def test_a_test_is_not_failed_for_the_state_that_another_ones_crash_lost():
    model = Model("abcd", b=after(then=CRASH), d=after("a", then=PASSED, otherwise=ERROR))
    assert model.results() == {"b": ("segfault",), "d": ("clean", "a")}


def test_a_chosen_test_that_needs_another_gets_it_in_context():
    model = Model("abcd", d=after("b", then=PASSED, otherwise=ERROR))
    assert model.results("bd", in_context=True) == {"d": ("clean", "b")}


def test_a_shared_fixture_that_crashes_in_the_last_tests_teardown_is_its_users_failure():
    model = Model("abcd")
    run = model.run

    def with_fixture(selection, want_stack):
        process = run(selection, want_stack)
        if "t.py::b" in process.collected:
            process.died_in = process.collected[-1]
            process.endings[process.died_in] = Ending(CRASH.verdict, in_teardown=True)
        return process

    model.run = with_fixture
    assert model.results() == {"b": ("segfault",)}


def test_a_chosen_test_is_not_failed_for_a_company_that_the_suite_does_not_give_it():
    assert Model("abc", a=after("c")).results("ac", in_context=True) == {}
    cleaned_up = Model("abc", c=lambda ran: ERROR if ran == ["a"] else PASSED)
    assert cleaned_up.results("ac") == {}


def test_only_the_chosen_tests_run():
    model = Model("abcd", d=after())
    assert model.results("bd") == {"d": ("error",)} and {name for run in model.runs for name in run} == {"b", "d"}


@pytest.mark.parametrize("period", [2, 3, 5])
def test_a_flaky_test_is_blamed_on_no_other(period):
    runs = count()
    model = Model("abcd", c=lambda ran: PASSED if next(runs) % period else ERROR)
    assert model.results() == {"c": ("clean/error",)}


def test_many_failures_are_checked_in_one_more_process():
    model = Model("abcdefghijkl", **{name: after() for name in "bcdefghijkl"})
    assert len(model.results()) == 11 and len(model.runs) == 2


def test_of_many_tests_that_spoil_each_other_none_fails_by_itself():
    model = Model("abcdefghijkl", **dict.fromkeys("abcdefghijkl", lambda ran: ERROR if ran else PASSED))
    assert {name: len(how) for name, how in model.results().items()} == dict.fromkeys("bcdefghijkl", 2)


def test_many_victims_of_a_failing_test_are_not_taken_to_fail_by_themselves():
    model = Model("abcdefghijkl", a=after(), **{name: after("a") for name in "bcdefghijkl"})
    assert model.results() == {"a": ("error",)} | dict.fromkeys("bcdefghijkl", ("error", "a"))


@pytest.mark.parametrize(
    ("at_exit", "blamed"),
    [
        (lambda ran: "b" in ran or "e" in ran, {"b": ("hang",), "e": ("hang",)}),
        (lambda ran: "b" in ran and "e" in ran, {"e": ("hang", "b")}),
        (lambda ran: True, {"t.py": ("hang",)}),
    ],
)
def test_a_failure_at_exit_goes_to_what_causes_it(at_exit, blamed):
    assert Model("abcdef", at_exit).results() == blamed


def test_a_failure_at_exit_that_does_not_come_again_is_the_suites_own():
    runs = count()
    assert Model("abc", lambda ran: next(runs) == 0).results() == {"tests": ("clean/hang",)}


def test_tests_that_could_not_be_traced_do_not_pass(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_SEARCHING_RUNS", 8)
    results = Model("abcdefgh", lambda ran: bool(ran)).results()
    assert len(results) == 8 and set(results.values()) == {("hang",), ("inconclusive",)}
