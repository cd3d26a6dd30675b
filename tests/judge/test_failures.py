from dataclasses import replace

import pytest

from harness.judge.failures import are_alike, are_identical, are_related, fails_a_check, is_as_expected
from harness.model.records import Verdict
from harness.model.repros import Expectation
from tests.support.lines import ending
from tests.support.records import record


@pytest.mark.parametrize(
    ("pair", "identical", "alike", "related"),
    [
        ("AA", True, True, True),
        ("12", False, True, True),
        ("fg", False, True, True),
        ("AB", False, False, True),
        ("SD", False, False, True),
        ("xy", False, False, True),
        ("DT", False, False, False),
        ("xV", False, False, False),
        ("xA", False, False, False),
        ("..", False, False, False),
    ],
)
def test_how_near_two_failures_are(pair, identical, alike, related):
    one, other = map(ending, pair)
    assert (are_identical(one, other), are_alike(one, other), are_related(one, other)) == (identical, alike, related)


def test_a_wrong_value_does_not_turn_into_an_error_that_gave_no_value():
    def failing(signature):
        run = ending("x")
        return replace(run, verdict=Verdict("error", "body", signature=signature))

    wrong = failing("[FAILED] result[0]: element at index 0 (2) does not match the expected (-2)")
    assert not are_related(wrong, failing("module.c: INTERNAL; the module cannot be loaded"))
    assert are_related(wrong, failing("[FAILED] result[1]: its shape does not match the expected shape"))


def test_a_refusal_is_expected_only_where_the_header_names_its_build_or_its_words():
    refusal = ending("R", "1.0")
    assert is_as_expected(refusal, Expectation(("toy==1.0",), ("error",)))
    assert is_as_expected(refusal, Expectation(("toy==2.0",), ("error",), match="some error"))
    assert not is_as_expected(refusal, Expectation(("toy==2.0",), ("error",)))


@pytest.mark.parametrize("outcome", ["error", "segfault", "hang", "clean"])
def test_only_a_run_that_ends_in_an_error_has_failed_its_check(outcome):
    ended = record("1.0", outcome, stdout="[FAILED] result[0]: element 0 (6) does not match the expected (5)")
    assert fails_a_check(ended) == (outcome == "error")
